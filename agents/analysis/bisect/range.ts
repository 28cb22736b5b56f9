export interface Commit {
  commit: string;
  parents: string[];
}

/** The commits that `bad` has and `good` has not. Any of them may be the culprit, merges too. */
export class Range {
  /** Parents before their children, so `bad` is last. */
  readonly commits: string[];
  readonly bad: string;
  readonly #parents: Map<string, string[]>;

  /** Takes the commits as `git rev-list --topo-order --parents good..bad` lists them. */
  constructor(
    readonly good: string,
    newestFirst: Commit[],
  ) {
    this.commits = newestFirst.map(({ commit }) => commit).reverse();
    this.bad = this.commits.at(-1) ?? good;
    this.#parents = new Map(newestFirst.map(({ commit, parents }) => [commit, parents]));
  }

  /** A parent may lie outside the range. */
  parentsOf(commit: string): string[] {
    return this.#parents.get(commit) ?? [];
  }

  /** The commits of the range whose changes a revision has, itself included. */
  within(revision: string): Set<string> {
    const found = new Set(this.#parents.has(revision) ? [revision] : []);
    for (const commit of found)
      for (const parent of this.parentsOf(commit)) if (this.#parents.has(parent)) found.add(parent);
    return found;
  }

  /** For each commit, the sum of the amounts of all that are within it. */
  accumulate(amounts: ReadonlyMap<string, number>): Map<string, number> {
    const sums = new Map<string, number>();
    for (const commit of this.commits) {
      const [parent = '', ...merged] = this.parentsOf(commit);
      let sum = merged.length > 0 ? 0 : (sums.get(parent) ?? 0);
      for (const each of merged.length > 0 ? this.within(commit) : [commit]) sum += amounts.get(each) ?? 0;
      sums.set(commit, sum);
    }
    return sums;
  }
}
