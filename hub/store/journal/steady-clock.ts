/**
 * The store's own time, in milliseconds. It begins at the date of the first seal, and then passes only while a hub runs,
 * whatever the date does. Each seal carries it on to the next hub. All that is removed for its age goes by this clock.
 */
export class SteadyClock {
  #offset: number | undefined;

  now(): number {
    return this.#offset === undefined ? Date.now() : Math.floor(performance.now() + this.#offset);
  }

  /** Learns that it is at least this late. */
  witness(time: number): void {
    this.#offset = Math.max(this.#offset ?? Number.NEGATIVE_INFINITY, time - performance.now());
  }
}
