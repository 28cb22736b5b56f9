import type { Project } from '../../../schemas/config/project.ts';
import type { Destination } from '../../../schemas/records.ts';
import type { Place } from '../../policy/order/newer.ts';

/** A command cannot be obeyed. The message is for its thread, which strangers may read. */
export class Declined extends Error {}

/** A command from someone who may give it. */
export interface Order {
  trace: string;
  user: string;
  argument: string;
  thread: Destination;
  place: Place;
  project: Project | undefined;
  signal: AbortSignal;
}

export interface Command {
  /** What follows `/signalbox`, with a word in capitals for its argument. */
  usage: string;
  effect: string;
  /** The kinds of thread for which `help` lists it. */
  threads: ('pull_request' | 'issue')[];
  /** Says what it did. It throws `Declined` if it cannot. */
  obey(order: Order): Promise<{ done: string } | { overtaken: string }>;
}
