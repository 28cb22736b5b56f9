import type { ParsedArguments, ToolResult } from '../../../schemas/tools/index.ts';
import type { FileEdit } from '../../../schemas/tools/repository.ts';
import { diffTree } from '../diff-tree.ts';
import { FileStory } from '../history/file-story.ts';
import { type Change, type PastCommit, readHistory } from '../history/history.ts';
import { hunksOf } from '../history/hunks.ts';
import { decodePatch, patchesOf } from '../history/patches.ts';
import { cleanPath } from '../paths.ts';
import type { Repository } from '../repository.ts';
import { APART, WordFinder } from '../source/word-finder.ts';
import { ignoredCommits } from './blame.ts';
import { PLAIN_DIFF } from './log.ts';

const NEWEST_COMMITS = 20;
/** How much is looked into: in the newest commits, and in the older ones. */
const NEWEST = { files: 60, changes: 300 };
const OLDER = { files: 15, changes: 300 };
const YOUNG = 30;
const OTHER_FILES = 5;
const MOST_FUNCTIONS = 100;

/** The commits with only their changes to the first paths that the budget covers. */
function within(budget: typeof NEWEST, commits: PastCommit[], paths: string[]): PastCommit[] {
  const byPath = new Map(paths.map((path): [string, Change[]] => [path, []]));
  for (const { changes } of commits) for (const change of changes) byPath.get(change.path)?.push(change);
  const lists = [...byPath.values()].filter(({ length }) => length > 0).slice(0, budget.files);
  const chosen = new Set(lists.flat().slice(0, budget.changes));
  return commits
    .map((commit) => ({ ...commit, changes: commit.changes.filter((change) => chosen.has(change)) }))
    .filter(({ changes }) => changes.length > 0);
}

/** The patch of each change, by the ids of the file before and after. */
async function readPatches(repository: Repository, commits: PastCommit[]): Promise<[string, string][]> {
  if (commits.length === 0) return [];
  const changes = commits.flatMap((commit) => commit.changes);
  const names = new Set(changes.flatMap(({ name, from }) => (from ? [name, from] : name)));
  // With no paths, one process serves every call.
  const paths = commits.every(({ touched }) => touched.every((name) => names.has(name))) ? [] : names;
  const options = ['--no-commit-id', '--full-index', '--unified=3', ...PLAIN_DIFF, '--find-renames=20%'];
  const ids = commits.map(({ commit }) => commit);
  const output = diffTree(repository.git, [...options, '--', ...paths], ids, {
    config: { 'core.bigFileThreshold': '512k' },
    signal: repository.signal,
  });
  const patches: [string, string][] = [];
  for await (const patch of patchesOf(output)) {
    const text = decodePatch(repository, patch);
    patches.push([/^index ([\da-f.]+)/m.exec(text)?.[1] ?? '', text]);
  }
  return patches;
}

export async function gitEdits(
  repository: Repository,
  { files, words, ...range }: ParsedArguments<'git_edits'>,
): Promise<ToolResult<'git_edits'>> {
  const tip = await repository.resolve(range.rev);
  const history = await readHistory(repository, { ...range, rev: tip });
  const marked = new Map(files.map(({ path, lines }) => [cleanPath(path), lines]));
  const newest = history.slice(0, NEWEST_COMMITS);
  // Small commits come first, so that one sweep cannot use up the budget.
  const others = newest
    .toSorted((a, b) => a.changes.length - b.changes.length)
    .flatMap(({ changes }) => changes.map(({ path }) => path));
  const parts = [
    within(NEWEST, newest, [...marked.keys(), ...others]),
    within(OLDER, history.slice(NEWEST_COMMITS), [...marked.keys()]),
  ];
  const patches = new Map((await Promise.all(parts.map((part) => readPatches(repository, part)))).flat());
  const chosen = new Map(parts.flat().map(({ commit, changes }) => [commit, changes]));
  const ignored = new Set(await ignoredCommits(repository, tip));

  const finder = new WordFinder(words);
  const stories = new Map<string, FileStory>();
  async function editOf(
    { path, from, status, before, after }: Change,
    isIgnored: boolean,
  ): Promise<FileEdit> {
    const patch =
      patches.get(`${before}..${after}`) ?? patches.get(`${'0'.repeat(after.length)}..${after}`) ?? '';
    const hunks = isIgnored ? [] : hunksOf(patch, path);
    const isLatest = !stories.has(path);
    const text = () => (/\p{Cc}/u.test(path) ? undefined : repository.source(`${tip}:${path}`));
    const story = stories.get(path) ?? new FileStory((await text()) ?? '', marked.get(path) ?? []);
    stories.set(path, story);
    const { functions, distance } = story.place(hunks, isLatest);
    // Of a binary or very large file, git says only that it differs.
    if (!isIgnored && /^Binary files /m.test(patch)) functions.push({ name: '', changed: 1, kept: 1 });
    const edited = hunks.flatMap(({ lines }) => lines.filter(({ isEdit }) => isEdit).map(({ text }) => text));
    return {
      path,
      status,
      words: finder.wordsIn([...edited, from ?? (status === 'deleted' ? path : '')].join(APART)),
      functions: functions.sort((a, b) => b.changed - a.changed).slice(0, MOST_FUNCTIONS),
      distance,
    };
  }

  const commits: ToolResult<'git_edits'>['commits'] = [];
  for (const { changes, body, touched: _, ...commit } of history) {
    const examined = chosen.get(commit.commit) ?? [];
    if (examined.length === 0 && commit.age >= NEWEST_COMMITS) continue;
    const isIgnored = ignored.has(commit.commit);
    const edits: FileEdit[] = [];
    for (const change of examined) edits.push(await editOf(change, isIgnored));
    commits.push({
      ...commit,
      total_files: changes.length,
      ignored: isIgnored,
      words: finder.wordsIn(`${commit.subject}\n${body}`),
      edits,
      other_files: changes
        .filter((change) => !examined.includes(change))
        .slice(0, OTHER_FILES)
        .map(({ path }) => path),
    });
  }
  return { commits, is_young: !(await repository.objects.commitOf(`${tip}~${YOUNG}`)) };
}
