import { Refused } from '../../../schemas/errors.ts';
import type { ParsedArguments, ToolResult } from '../../../schemas/tools/index.ts';
import { clip } from '../../../text/wording.ts';
import type { Repository } from '../repository.ts';
import { checkRange, linesOf } from './files.ts';

const MOST_IGNORED = 2000;

/** The commits that `.git-blame-ignore-revs` lists, less those that this repository lacks, which git would refuse. */
export async function ignoredCommits(repository: Repository, commit: string): Promise<string[]> {
  const list = await repository.objects.find(`${commit}:.git-blame-ignore-revs`);
  if (list?.type !== 'blob' || list.size > 2 ** 20) return [];
  const ids = repository.decode(await repository.objects.read(list)).match(/^[\da-f]{7,64}\b/gim) ?? [];
  const found = await Promise.all(ids.slice(-MOST_IGNORED).map((id) => repository.objects.commitOf(id)));
  return found.filter((id) => id !== undefined);
}

export async function gitBlame(
  repository: Repository,
  { path, rev, start_line, end_line }: ParsedArguments<'git_blame'>,
): Promise<ToolResult<'git_blame'>> {
  const commit = await repository.resolve(rev);
  const total = linesOf(await repository.text(commit, path)).length;
  if (total === 0) throw new Refused(`${path} is empty`);
  checkRange(path, start_line, end_line, total);

  const output = await repository.git.text(
    [
      ...['blame', '--incremental', '-w', '--no-textconv', '--no-ignore-revs-file'],
      ...(await ignoredCommits(repository, commit)).map((id) => `--ignore-rev=${id}`),
      ...[`-L${start_line},${Math.min(end_line, total)}`, commit, '--', repository.policy.file(path)],
    ],
    { signal: repository.signal },
  );

  const commits = new Map<string, { commit: string; author: string; subject: string }>();
  const lines: ToolResult<'git_blame'>['lines'] = [];
  for (const entry of output.split(/^filename .*\n/m)) {
    const [, id, first, count] = /^([\da-f]+) \d+ (\d+) (\d+)\n/.exec(entry) ?? [];
    if (!id) continue;
    const field = (name: string) => clip(new RegExp(`\n${name} (.*)`).exec(entry)?.[1] ?? '', 300);
    const owner = commits.get(id) ?? { commit: id, author: field('author'), subject: field('summary') };
    commits.set(id, owner);
    for (let offset = 0; offset < Number(count); offset++)
      lines.push({ line: Number(first) + offset, ...owner });
  }
  return { lines: lines.sort((a, b) => a.line - b.line) };
}
