import type { Commit } from '../../schemas/tools/repository.ts';
import { clip } from '../../text/wording.ts';
import { diffTree } from './diff-tree.ts';
import type { Repository } from './repository.ts';
import { sideBranch } from './side-branch.ts';

/** The last second of the year 9999, past which a time has no ISO form. */
const LATEST_SECOND = 253_402_300_799;

const COMMIT_FORMAT = '--format=%H%n%an%n%ct%n%s%n%b';

/** Reads what `COMMIT_FORMAT` prints. */
export function parseCommit(text: string): Omit<Commit, 'files'> {
  const [commit = '', author = '', seconds, subject = '', ...body] = text.split('\n');
  return {
    commit,
    author: clip(author, 100),
    time: new Date(Math.min(Number(seconds) || 0, LATEST_SECOND) * 1000).toISOString(),
    subject: clip(subject, 300),
    body: clip(body.join('\n').trim(), 2000),
  };
}

export async function rangeOf(repository: Repository, rev?: string, after?: string): Promise<string[]> {
  const tip = await repository.resolve(rev);
  return after ? [tip, `^${await repository.resolve(after)}`] : [tip];
}

interface Log {
  rev?: string;
  after?: string;
  limit: number;
  /** What to print of each commit's changes. */
  diff: string[];
  /** Options and paths that choose among the commits. */
  filters?: string[];
  paths?: string[];
}

/** The non-merge commits of a range, newest first, in `COMMIT_FORMAT`. Each record ends with a zero byte. */
export async function* logOf(
  repository: Repository,
  { rev, after, limit, diff, filters = [], paths = [] }: Log,
): AsyncGenerator<Buffer> {
  const { git, objects, signal } = repository;
  const [tip = '', end] = await rangeOf(repository, rev, after);
  const shown = ['-z', COMMIT_FORMAT, ...diff];
  const branch = end && filters.length + paths.length === 0 && (await sideBranch(objects, tip, end.slice(1)));
  if (branch) return yield* diffTree(git, ['--always', ...shown], branch.commits.slice(0, limit), { signal });

  const chosen = [
    '--no-merges',
    '--date-order',
    `--max-count=${limit}`,
    ...filters,
    tip,
    ...(end ? [end] : []),
  ];
  yield* git.stream(['log', ...shown, ...chosen, '--', ...paths], { env: { GIT_FLUSH: '0' }, signal });
}
