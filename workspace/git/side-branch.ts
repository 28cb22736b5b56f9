import { LRUCache } from 'lru-cache';
import type { Objects } from './objects.ts';

/** Beyond this, it is cheaper to start git. */
const MOST_STEPS = 30;

/** By commit id, which stands for the same parents in any repository. Empty unless there is exactly one. */
const onlyParents = new LRUCache<string, string>({ max: 5000 });

async function onlyParentOf(objects: Objects, commit: string): Promise<string> {
  const known = onlyParents.get(commit);
  if (known !== undefined) return known;
  // Git knows of shallow clones, where a commit names a parent that is not there.
  const [first, second] = await Promise.all([1, 2].map((nth) => objects.commitOf(`${commit}^${nth}`)));
  if (first) onlyParents.set(commit, second ? '' : first);
  return first && !second ? first : '';
}

export interface SideBranch {
  fork: string;
  /** Those of `tip` since then, newest first. */
  commits: string[];
}

/**
 * Where two commits parted, if that was recently and neither has merged anything since. That is how most changes stand
 * to their target, and it takes no process to find.
 */
export async function sideBranch(
  objects: Objects,
  tip: string,
  base: string,
): Promise<SideBranch | undefined> {
  const [own, target] = [[tip], [base]];
  for (let step = 0; step < MOST_STEPS; step++) {
    const fork = own.find((commit) => target.includes(commit));
    if (fork) return { fork, commits: own.slice(0, own.indexOf(fork)) };
    await Promise.all(
      [own, target].map(async (line) => {
        const last = line[step];
        const parent = last && (await onlyParentOf(objects, last));
        if (parent) line.push(parent);
      }),
    );
  }
  return undefined;
}
