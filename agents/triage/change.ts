import type { TestResultEvent } from '../../schemas/events.ts';
import type { ToolResult } from '../../schemas/tools/index.ts';
import type { Commit } from '../../schemas/tools/repository.ts';
import type { TestHistory } from '../../schemas/tools/test-history.ts';
import { isSameCommit } from '../../text/wording.ts';
import { isProse, isSource } from '../analysis/file-kinds.ts';
import { isTestPath } from '../analysis/stack-trace-paths.ts';
import type { Hub } from '../kit/agent.ts';
import { tryCall } from '../kit/try-call.ts';

const MAX_COMMITS = 200;
/** With nothing known to be good, the suspects are this many of the newest commits. */
const RECENT_COMMITS = 20;

/** What is new in a build. */
export interface Change {
  /** The commits that could be at fault, newest first. */
  commits: Commit[];
  /** The revision before them. Without one, they are merely the newest. */
  after?: string;
  /** The files that this change is known to have touched. */
  paths: string[];
  /** The newest earlier build of this branch or pull request that did not have these failures. */
  lastGreen?: { number: number; commit?: string };
}

const pathsOf = (commits: Commit[]) => [
  ...new Set(commits.flatMap(({ files }) => files.map(({ path }) => path))),
];

export async function readChange(
  { refs }: TestResultEvent,
  past: TestHistory | undefined,
  details: ToolResult<'build_details'> | undefined,
  hub: Hub,
): Promise<Change> {
  // The CI system's last green build may not have run the tests that fail now.
  const lastGreen = (past?.last_good?.commit ? past.last_good : details?.last_green) ?? past?.last_good;
  const reported = details?.changes.flatMap(({ paths }) => paths) ?? [];
  // Without a commit the tools would answer for the default branch, which is not what was built.
  if (!refs.commit) return { commits: [], paths: reported, lastGreen };

  const base = refs.pull_request?.base_commit ?? refs.pull_request?.target_branch ?? past?.target?.branch;
  const ranges = [];
  for (const after of [lastGreen?.commit, base]) {
    const log = after && (await tryCall(hub, 'git_log', { after, limit: MAX_COMMITS }));
    if (log && log.commits.length > 0) ranges.push({ after, commits: log.commits });
  }
  const [range] = ranges.sort((a, b) => a.commits.length - b.commits.length);
  if (range) return { ...range, paths: pathsOf(range.commits), lastGreen };
  if (isSameCommit(lastGreen?.commit, refs.commit)) return { commits: [], paths: [], lastGreen };

  const commits = (await tryCall(hub, 'git_log', { limit: RECENT_COMMITS }))?.commits ?? [];
  // A repository's first commit touches everything, and so points at nothing.
  const newest = commits.length > 1 ? commits.slice(0, 1) : [];
  return { commits, paths: reported.length > 0 ? reported : pathsOf(newest), lastGreen };
}

/** Whether `paths` is all that differs from code that was tested before. */
export const isWhole = ({ after, commits }: Change): boolean =>
  after !== undefined && commits.length < MAX_COMMITS;

export const isOnlyDocumentation = (change: Change): boolean =>
  isWhole(change) && change.paths.every((path) => isProse(path) && !isSource(path) && !isTestPath(path));

/** "cart" for `src/cart.ts`, `test_cart.py` and `CartTest.java` alike. */
const subjectOf = (path: string): string =>
  path
    .slice(path.lastIndexOf('/') + 1)
    .replace(/\.\w+$/, '')
    .replace(/^test_|[._-](?:tests?|spec)$|(?<=.)(?:Tests?|Spec|IT)$/, '')
    .toLowerCase();

/** A changed file that is one of these or, failing that, is what one of them tests. */
export function touchedFile({ paths }: Pick<Change, 'paths'>, files: string[]): string | undefined {
  const tested = new Set(files.filter(isTestPath).map(subjectOf));
  return files.find((file) => paths.includes(file)) ?? paths.find((path) => tested.has(subjectOf(path)));
}
