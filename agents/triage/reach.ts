import { isProse, isSource } from '../analysis/file-kinds.ts';
import { isTestPath, type LocatedFrame } from '../analysis/stack-trace-paths.ts';
import type { Hub } from '../kit/agent.ts';
import { tryCall } from '../kit/try-call.ts';
import { type Change, isWhole } from './change.ts';

const MOST_STARTS = 20;
/** `follow_references` reports no more, so a list this long may leave some out. */
const MOST_FILES = 150;

/** Whether the names in a test's code lead to a changed file. Nothing if that cannot be told. */
export async function usesChange(
  frames: LocatedFrame[],
  change: Change,
  hub: Hub,
): Promise<boolean | undefined> {
  if (frames.length === 0 || !isWhole(change)) return undefined;
  const starts = [...new Set(frames.map(({ path }) => path))].slice(0, MOST_STARTS).map((path) => ({ path }));
  const reached = (await tryCall(hub, 'follow_references', { starts }))?.files.map(({ path }) => path) ?? [];
  if (change.paths.some((path) => reached.includes(path))) return true;

  // Settings and data reach a test unnamed, and so does all code if the test drives it from outside.
  const isCodeOnly = change.paths.every((path) => isSource(path) || isProse(path));
  return isCodeOnly && reached.length < MOST_FILES && reached.some((path) => !isTestPath(path))
    ? false
    : undefined;
}
