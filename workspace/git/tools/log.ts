import type { ParsedArguments, ToolResult } from '../../../schemas/tools/index.ts';
import type { Commit } from '../../../schemas/tools/repository.ts';
import { logOf, parseCommit } from '../commits.ts';
import { records } from '../git.ts';
import { cleanPath } from '../paths.ts';
import type { Repository } from '../repository.ts';

const MOST_FILES = 300;
export const PLAIN_DIFF = ['--no-color', '--no-ext-diff', '--no-textconv', '--find-renames'];

export const pathspecs = (paths: string[]): string[] => [
  '--',
  ...paths.map((path) => cleanPath(path) || '.'),
];

const secondsOf = (time: string): number => Math.max(0, Math.floor(Date.parse(time) / 1000));

export async function gitLog(
  repository: Repository,
  { rev, after, since, until, mentions, paths, limit }: ParsedArguments<'git_log'>,
): Promise<ToolResult<'git_log'>> {
  const isEverywhere = mentions && !rev;
  const log = logOf(repository, {
    // Resolving a name brings a mirror's other refs up to date too.
    rev: isEverywhere ? 'HEAD' : rev,
    after,
    limit,
    diff: ['--numstat', ...PLAIN_DIFF],
    filters: [
      ...(since ? [`--max-age=${secondsOf(since)}`] : []),
      ...(until ? [`--min-age=${secondsOf(until)}`] : []),
      ...(mentions ? ['--fixed-strings', ...mentions.map((text) => `--grep=${text}`)] : []),
      ...(isEverywhere ? ['--all'] : []),
    ],
    paths: pathspecs(paths).slice(1),
  });

  const commits: Commit[] = [];
  /** A renamed file's counts are followed by its old name and its new one. */
  let change: { added: number; removed: number; names: string[]; namesDue: number } | undefined;
  for await (const batch of records(log, '\0')) {
    for (const record of batch.map(String)) {
      const [, added, removed, name] = (!change && /^\n?(\d+|-)\t(\d+|-)\t(.*)$/s.exec(record)) || [];
      if (change) change.names.push(record);
      else if (name === undefined) commits.push({ ...parseCommit(record), files: [] });
      else {
        const counts = { added: Number(added) || 0, removed: Number(removed) || 0 };
        change = { ...counts, names: name ? [name] : [], namesDue: name ? 1 : 2 };
      }
      if (!change || change.names.length < change.namesDue) continue;

      const files = commits.at(-1)?.files ?? [];
      const path = change.names.at(-1) ?? '';
      if (files.length < MOST_FILES && repository.policy.allows(path))
        files.push({ path, added: change.added, removed: change.removed });
      change = undefined;
    }
  }
  return { commits };
}
