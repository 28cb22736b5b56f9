/** A queue that takes turns between its lanes, so that a busy lane cannot hold up the others. */
export class Lanes<Item> {
  // Maps and sets keep their order of insertion, which makes each a queue with quick removal.
  readonly #lanes = new Map<string, Set<Item>>();

  add(lane: string, item: Item): void {
    this.#lanes.set(lane, (this.#lanes.get(lane) ?? new Set<Item>()).add(item));
  }

  /** Passes over the lanes whose first item is not `ready`. */
  take(ready: (item: Item) => boolean): Item | undefined {
    for (const [lane, items] of this.#lanes) {
      const [item] = items;
      if (item === undefined || !ready(item)) continue;
      items.delete(item);
      this.#lanes.delete(lane);
      if (items.size > 0) this.#lanes.set(lane, items);
      return item;
    }
    return undefined;
  }
}
