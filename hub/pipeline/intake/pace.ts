import { endOfTurn } from '../../../bus/turn.ts';
import { Lanes } from './lanes.ts';

const PER_TURN = 2;

/**
 * Lets a few webhooks into each turn of the event loop, one connection after another. A run needs dozens of turns,
 * so a flood that made each turn long would hold up every other project's reply.
 */
export class Pace {
  readonly #waiting = new Lanes<() => void>();
  #admitted = 0;

  /** Resolves at once, unless this turn is full. */
  async admit(connection: string): Promise<void> {
    if (this.#admitted < PER_TURN) this.#count();
    else await new Promise<void>((resolve) => this.#waiting.add(connection, resolve));
  }

  #count(): void {
    if (this.#admitted++ === 0) void endOfTurn().then(() => this.#beginTurn());
  }

  #beginTurn(): void {
    this.#admitted = 0;
    while (this.#admitted < PER_TURN) {
      const next = this.#waiting.take(() => true);
      if (!next) return;
      this.#count();
      next();
    }
  }
}
