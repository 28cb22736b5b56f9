import { NotFound } from '../../../schemas/errors.ts';
import type { ParsedArguments, ToolResult } from '../../../schemas/tools/index.ts';
import type { Repository } from '../repository.ts';

/** Where the commit `tip` left the revision `base`. */
export async function forkPointOf(repository: Repository, tip: string, base: string): Promise<string> {
  const args = ['merge-base', await repository.resolve(base), tip];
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
  return { commits: (await repository.git.text(args, { signal: repository.signal })).trim().split('\n') };
}
