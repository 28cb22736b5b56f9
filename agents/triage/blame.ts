import type { Evidence, Suggestion } from '../../schemas/report.ts';
import { shortCommit } from '../../text/wording.ts';
import { isTestPath } from '../analysis/stack-trace-paths.ts';
import { rankSuspects, SUSPECTS_NEEDS, type Suspect } from '../analysis/suspects/index.ts';
import type { Hub } from '../kit/agent.ts';
import { unlessRefused } from '../kit/optional.ts';
import { tryCall } from '../kit/try-call.ts';
import type { Cause } from './cause.ts';
import { type Change, touchedFile } from './change.ts';
import { code } from './names.ts';

const MAX_SUSPECTS = 3;
const MAX_PATCH_LINES = 30;
/** A suspect is worth naming beside the first if it has at least this part of the first one's score. */
const RIVAL = 0.25;

export async function rankChange(
  cause: Cause,
  change: Change,
  hub: Hub,
  { isThorough = false } = {},
): Promise<Suspect[]> {
  if (change.commits.length === 0 || !cause.text || !SUSPECTS_NEEDS.every((tool) => hub.has(tool))) return [];
  const query = { failureText: cause.text, after: change.after, last: change.commits.length, isThorough };
  return (await unlessRefused(rankSuspects(hub, query))) ?? [];
}

/** The few commits that deserve a look, best first. */
export async function findSuspects(cause: Cause, change: Change, hub: Hub): Promise<Suspect[]> {
  const ranked = await rankChange(cause, change, hub);
  const tied = ranked.filter(({ reasons }) => reasons.length > 0);
  // One of the new commits did it, whether or not anything points at it.
  if (tied.length === 0 && change.after && cause.verdict === 'new' && ranked.length <= MAX_SUSPECTS)
    return ranked;
  return tied.filter(({ score }) => score >= RIVAL * (tied[0]?.score ?? 0)).slice(0, MAX_SUSPECTS);
}

export interface Hunk {
  suggestion?: Suggestion;
  evidence?: Evidence;
}

/** The hunk of a file's diff that lies nearest to a line of the new file. */
function nearestHunk(diff: string, line: number): string {
  const distance = (hunk: string) => Math.abs(Number(/\+(\d+)/.exec(hunk)?.[1]) - line);
  const [, ...hunks] = diff.split(/^(?=@@ )/m);
  return hunks.sort((a, b) => distance(a) - distance(b))[0] ?? '';
}

const isShort = (diff: string) => diff.split('\n').length <= MAX_PATCH_LINES;

/** What the suspect did to the file closest to the failure: a patch that undoes it or, failing that, the hunk. */
export async function findHunk(suspect: Suspect, cause: Cause, change: Change, hub: Hub): Promise<Hunk> {
  const traced = cause.frames.map(({ path }) => path);
  // Undoing a test is rarely the fix.
  const paths = suspect.files.filter((path) => !isTestPath(path));
  const path =
    touchedFile({ paths }, traced) ??
    (suspect.files.length === 1 && suspect.reasons.length > 0 ? paths[0] : undefined);
  if (!path) return {};

  const { commit } = suspect;
  const undo = (await tryCall(hub, 'git_diff', { rev: commit, paths: [path], reverse: true }))?.diff;
  if (!undo || /^(?:deleted|new) file mode/m.test(undo)) return {};
  const isLatest =
    change.commits.find(({ files }) => files.some((file) => file.path === path))?.commit === commit;
  if (isLatest && isShort(undo)) {
    const title = `If the change was not meant, this undoes ${code(shortCommit(commit))} in`;
    return { suggestion: { type: 'diff_patch', title, file: path, content: undo, origin: 'repository' } };
  }

  const diff = (await tryCall(hub, 'git_diff', { rev: commit, paths: [path] }))?.diff ?? '';
  const hunk = nearestHunk(diff, cause.frames.find((frame) => frame.path === path)?.line ?? 0);
  if (!hunk || !isShort(hunk)) return {};
  const title = `What ${code(shortCommit(commit))} changed in ${code(path)}`;
  return { evidence: { title, origin: 'repository', code: hunk, language: 'diff' } };
}
