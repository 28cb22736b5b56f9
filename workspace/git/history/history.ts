import type { Commit, FileEdit } from '../../../schemas/tools/repository.ts';
import { nameOf } from '../../../text/paths.ts';
import { logOf, parseCommit } from '../commits.ts';
import { diffTree } from '../diff-tree.ts';
import { textOf } from '../git.ts';
import type { Repository } from '../repository.ts';

/** Longer histories are read by two processes at once. */
const SHORT_HISTORY = 500;

export interface Change {
  /** The file's name at the end of the history. */
  path: string;
  /** Its name in this commit, and before it if it was moved. */
  name: string;
  from?: string;
  status: FileEdit['status'];
  before: string;
  after: string;
}

export interface PastCommit extends Omit<Commit, 'files'> {
  age: number;
  changes: Change[];
  /** The names of all that it changed, even what agents may not see. */
  touched: string[];
}

async function readChanges({ git, signal }: Repository, commits: PastCommit[]): Promise<void> {
  const byId = new Map(commits.map((commit) => [commit.commit, commit]));
  const output = await textOf(diffTree(git, ['-z', '--no-renames'], [...byId.keys()], { signal }));
  let changes: Change[] = [];
  let fields: string[] | undefined;
  for (const record of output.split('\0')) {
    if (fields) {
      const [, , before = '', after = '', letter] = fields;
      const status = letter === 'A' ? 'added' : letter === 'D' ? 'deleted' : 'changed';
      changes.push({ path: record, name: record, status, before, after });
      fields = undefined;
    } else if (record.startsWith(':')) fields = record.split(' ');
    else changes = byId.get(record)?.changes ?? [];
  }
}

/** Pairs a deleted file with an added one of the same contents or name, which is far quicker than git's own way. */
function joinMoves(changes: Change[]): Change[] {
  const deleted = changes.filter(({ status }) => status === 'deleted');
  if (deleted.length === 0) return changes;
  const byKey = new Map(
    deleted.flatMap((change) => [
      [nameOf(change.name), change],
      [change.before, change],
    ]),
  );
  const joined = new Set<Change>();
  for (const change of changes) {
    const old = change.status === 'added' && (byKey.get(change.after) ?? byKey.get(nameOf(change.name)));
    if (!old || joined.has(old)) continue;
    joined.add(old);
    Object.assign(change, { status: 'moved', from: old.name, before: old.before });
  }
  return changes.filter((change) => !joined.has(change));
}

/** The non-merge commits of a range, newest first, with their changes to the files that agents may see. */
export async function readHistory(
  repository: Repository,
  { rev, after, last }: { rev?: string; after?: string; last: number },
): Promise<PastCommit[]> {
  const log = await textOf(logOf(repository, { rev, after, limit: last, diff: ['--no-patch'] }));
  const commits: PastCommit[] = log
    .split('\0')
    .slice(0, -1)
    .map((text, age) => ({ ...parseCommit(text), age, changes: [], touched: [] }));
  const half = Math.ceil(commits.length / 2);
  const parts = commits.length > SHORT_HISTORY ? [commits.slice(0, half), commits.slice(half)] : [commits];
  await Promise.all(parts.map((part) => readChanges(repository, part)));

  const verdicts = new Map<string, boolean>();
  const allows = (path: string) =>
    verdicts.get(path) ?? verdicts.set(path, repository.policy.allows(path)).get(path);
  const latestNames = new Map<string, string>();
  for (const commit of commits) {
    commit.touched = commit.changes.map(({ name }) => name);
    commit.changes = joinMoves(commit.changes.filter(({ name }) => allows(name)));
    for (const change of commit.changes) {
      change.path = latestNames.get(change.name) ?? change.name;
      if (change.from) latestNames.set(change.from, change.path);
    }
  }
  return commits;
}
