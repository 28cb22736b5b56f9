import type { Check } from '../../schemas/ports/adapter.ts';
import type { Term } from './ownership/term.ts';

/** What a part of the hub does with no request to prompt it. */
export interface Background {
  /** On every hub, before it takes any work or request. The signal fires once its work has ended. */
  start?(stopping: AbortSignal): void | Promise<void>;
  /** On the hub that owns the project. It returns once `term.ending` has fired and nothing is in hand. */
  own?(project: string | undefined, term: Term): Promise<void>;
  /** On the hub that leads. It returns as `own` does. */
  lead?(term: Term): Promise<void>;
  /** Lines for `signalbox doctor`. */
  checks?(): Promise<Check[]>;
  /** At shutdown, after all work has ended. */
  close?(): void | Promise<void>;
}
