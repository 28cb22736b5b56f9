import { isSuite } from '../analysis/bisect/results.ts';
import { isTestPath } from '../analysis/stack-trace-paths.ts';
import type { Hub } from '../kit/agent.ts';
import { tryCall } from '../kit/try-call.ts';
import type { Failure, Revert } from './attempt.ts';

const MOST_PATHS = 200;
/** Less context still applies where a later commit changed the lines nearby. */
const CONTEXTS = [3, 1];

/** In the order to try them. The first suspect's closest file comes alone, so that the rest of its work may stay. */
export function revertsOf({ suspects, targets }: Failure): Revert[] {
  const hasNoFailedTest = targets.every(isSuite);
  return suspects.flatMap((suspect, rank) => {
    // Undoing a test makes it pass, and fixes nothing.
    const paths = suspect.files.filter((path) => !isTestPath(path)).slice(0, MOST_PATHS);
    const choices = rank === 0 && paths.length > 1 ? [paths.slice(0, 1), paths] : [paths];
    const reverts: Revert[] = choices.map((chosen) => ({ suspect, paths: chosen }));
    // A new file can break a build although nothing uses it.
    if (rank === 0 && hasNoFailedTest) reverts.push({ suspect, paths, deletes: true });
    return paths.length > 0 ? reverts : [];
  });
}

/** Gives nothing if later commits have rewritten its lines. */
export async function patchUndoing(
  { suspect, paths, deletes }: Revert,
  { commit: rev, before, isFromFork }: Failure,
  hub: Hub,
): Promise<string | undefined> {
  const change = isFromFork ? { rev, base: before } : { rev: suspect.commit };
  for (const context of CONTEXTS) {
    const undo = await tryCall(hub, 'git_diff', { ...change, paths, context, reverse: true });
    const files = undo?.diff.split(/^(?=diff --git )/m) ?? [];
    const leftOut = deletes ? /^Binary files/m : /^(deleted file mode|Binary files)/m;
    const patch = files.filter((file) => !leftOut.test(file)).join('');
    if (patch && (await tryCall(hub, 'git_status', { rev, patch }))) return patch;
  }
  return undefined;
}
