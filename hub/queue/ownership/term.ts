import { setMaxListeners } from 'node:events';
import { Unavailable } from '../../../schemas/errors.ts';

const GRACE_MS = 10_000;

/** One spell as the holder of a share. */
export class Term {
  readonly #ending = new AbortController();
  readonly #over = new AbortController();
  /** Take no new work. */
  readonly ending: AbortSignal = this.#ending.signal;
  /** Drop the work in hand. It is still pending in the journal, so the next holder takes it. */
  readonly over: AbortSignal = this.#over.signal;

  constructor(private readonly isHeld: () => boolean) {
    setMaxListeners(0, this.ending, this.over);
  }

  /** Call just before an outside effect: a process that was frozen may have lost the share. */
  assertHeld = (): void => {
    this.check();
    this.over.throwIfAborted();
  };

  check(): void {
    if (!this.isHeld()) this.end();
  }

  /** Gives the work in hand a while to finish. */
  windDown(): void {
    if (this.ending.aborted) return;
    this.#ending.abort();
    setTimeout(() => this.end(), GRACE_MS).unref();
  }

  end(): void {
    this.#ending.abort();
    this.#over.abort(new Unavailable('this hub has handed the work on'));
  }
}
