import type { z } from 'zod';
import type { Address } from '../address.ts';
import type { DraftEvent } from '../events.ts';

/** The part of an outside system that a project's settings make its own. */
export interface Claim {
  /** 0 for an event that is not the project's. The highest wins, and any outranks the repository and `alertLabels`. */
  score(event: DraftEvent): number;
  /** What it names there. A project that comes back under another name with one of these was renamed. */
  names: string[];
  /** Other projects may name the same, so `names` count only for a project that has nothing else. */
  isShared?: boolean;
  /** Whether a `/signalbox` command in this thread is for the project. */
  hasThread?(address: Address): boolean;
  /** Who reads the project's threads there, if not everyone who reads others'. Alerts share a thread only among the same. */
  readers?: string;
}

/** Settings that an adapter adds to every project, and what they claim of its connections' events. */
export interface ProjectMatching<Shape extends z.ZodRawShape = z.ZodRawShape> {
  /** Give each a default or make it optional, and begin its name with the system's. */
  settings: Shape;
  /** Is asked once for each project. Gives nothing for one that has none of the settings. */
  claim(settings: z.output<z.ZodObject<Shape>>): Claim | undefined;
}
