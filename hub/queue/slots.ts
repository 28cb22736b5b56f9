/** Has work to start, and says whether it did. */
export type Contender = (busy: number) => Promise<unknown> | 'full' | 'idle';

/** Counts the work in hand of each group, and lets its contenders take turns, so that a busy one cannot hold up the others. */
export class Slots {
  // A map keeps its order of insertion, which makes it a queue with quick removal.
  readonly #groups = new Map<string, { busy: number; waiting: Map<unknown, Contender> }>();

  /** The contender is asked until it is idle. A second one under its key changes nothing meanwhile. */
  enter(name: string, key: unknown, contender: Contender): void {
    const group = this.#groups.get(name) ?? { busy: 0, waiting: new Map() };
    this.#groups.set(name, group);
    group.waiting.set(key, contender);
    this.#fill(name);
  }

  /** Call when a limit may have grown. */
  wake = (): void => {
    for (const name of this.#groups.keys()) this.#fill(name);
  };

  #fill(name: string): void {
    const group = this.#groups.get(name);
    if (!group) return;
    for (const [key, contender] of group.waiting) {
      const work = contender(group.busy);
      if (work === 'full') continue;
      group.waiting.delete(key);
      if (work === 'idle') continue;
      group.waiting.set(key, contender);
      group.busy++;
      void work.finally(() => {
        group.busy--;
        this.#fill(name);
      });
    }
  }
}
