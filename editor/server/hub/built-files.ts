import type { BranchBuild, BuildFailure } from '../../../schemas/api/branch.ts';
import { fileAt, gitLines, gitText, MAINLINES } from '../git.ts';
import { comparableLines } from '../lines.ts';
import { followLine } from './follow-line.ts';

/** A failure, with the text in which its line counts. */
export interface BuiltFailure extends BuildFailure {
  text: string;
}

type Merge = NonNullable<BuildFailure['merge']>;

const isHere = async (root: string, commit: string | undefined) =>
  !!commit && (await gitText(root, 'cat-file', '-e', `${commit}^{commit}`)) !== undefined;

/** The best that this clone knows of what a pull request was merged into. */
async function targetOf(
  root: string,
  { commit, base_commit, target_branch }: Merge,
): Promise<string | undefined> {
  if (await isHere(root, base_commit)) return base_commit;
  if (commit && base_commit) return undefined;
  const names = target_branch ? [target_branch] : MAINLINES;
  const refs = names.flatMap((name) => [`refs/remotes/*/${name}`, `refs/heads/${name}`]);
  const options = ['--format=%(objectname)', '--sort=-committerdate', '--count=1'];
  return (await gitLines(root, 'for-each-ref', ...options, ...refs))[0];
}

/** Whether a line has the same number whether or not the build merged the target in. */
async function survivesMerge(root: string, commit: string, { file, line, text }: BuiltFailure, merge: Merge) {
  const target = await targetOf(root, merge);
  const fork = target && (await gitText(root, 'merge-base', commit, target));
  if (!fork) return !merge.commit;
  const [common = '', theirs = ''] = await Promise.all([
    fileAt(root, fork, file),
    fileAt(root, target, file),
  ]);
  const [before, after] = comparableLines(common, theirs);
  const firstChanged = before.findIndex((each, index) => each !== after[index]);
  if (firstChanged < 0) return true;
  // The target's changes must all lie below the line.
  for (let above = firstChanged; above > Math.max(0, firstChanged - 20); above--) {
    const own = followLine(common, text, above);
    if (own !== undefined) return line <= own;
  }
  return false;
}

/** The failures whose lines this clone can vouch for. One of a commit that was never fetched has none. */
export async function builtFailures(
  root: string,
  { commit, failures }: BranchBuild,
): Promise<BuiltFailure[]> {
  const found: BuiltFailure[] = [];
  for (const failure of failures) {
    const { file, merge } = failure;
    const merged = merge?.commit && (await fileAt(root, merge.commit, file));
    const text = merged ?? (commit && (await fileAt(root, commit, file)));
    if (!text || !commit) continue;
    const built = { ...failure, text };
    if (!merge || merged || (await survivesMerge(root, commit, built, merge))) found.push(built);
  }
  return found;
}
