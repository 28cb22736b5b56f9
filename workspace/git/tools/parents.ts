import type { ParsedArguments, ToolResult } from '../../../schemas/tools/index.ts';
import { rangeOf } from '../commits.ts';
import type { Repository } from '../repository.ts';

export async function gitParents(
  repository: Repository,
  { rev, after, limit }: ParsedArguments<'git_parents'>,
): Promise<ToolResult<'git_parents'>> {
  const list = ['rev-list', '--topo-order', '--parents', `--max-count=${limit}`];
  const text = await repository.git.text([...list, ...(await rangeOf(repository, rev, after))], {
    signal: repository.signal,
  });
  const lines = text.split('\n').filter(Boolean);
  return {
    commits: lines.map((line) => line.split(' ')).map(([commit = '', ...parents]) => ({ commit, parents })),
  };
}
