import { LRUCache } from 'lru-cache';
import { NotFound } from '../../../schemas/errors.ts';
import type { ParsedArguments, ToolResult } from '../../../schemas/tools/index.ts';
import type { Repository } from '../repository.ts';
import { sideBranch } from '../side-branch.ts';

/** By a commit's id and a limit. Many changes leave their target at the same commit. */
const firstParents = new LRUCache<string, string>({
  maxSize: 2 ** 20,
  sizeCalculation: ({ length }) => length,
});

/** Where the commit `tip` left the revision `base`. */
export async function forkPointOf(repository: Repository, tip: string, base: string): Promise<string> {
  const target = await repository.resolve(base);
  const branch = await sideBranch(repository.objects, tip, target);
  if (branch) return branch.fork;
  const args = ['merge-base', target, tip];
  const fork = await repository.git.text(args, { alsoFine: 1, signal: repository.signal });
  if (!fork) throw new NotFound(`the revision shares no history with ${base}`);
  return fork.trim();
}

export async function gitMergeBase(
  repository: Repository,
  { rev, base, limit }: ParsedArguments<'git_merge_base'>,
): Promise<ToolResult<'git_merge_base'>> {
  const fork = await forkPointOf(repository, await repository.resolve(rev), base);
  const args = ['rev-list', '--first-parent', `--max-count=${limit}`, fork];
  const key = `${repository.git.dir} ${fork} ${limit}`;
  const listed = firstParents.get(key) ?? (await repository.git.text(args, { signal: repository.signal }));
  firstParents.set(key, listed);
  return { commits: listed.trim().split('\n') };
}
