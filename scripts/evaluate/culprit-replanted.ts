import { isTestPath } from '../../agents/analysis/stack-trace-paths.ts';
import { borrow } from './borrowed-history.ts';

const WINDOW = 20;

/**
 * Turns an old bug into an everyday break, in an empty folder, as a repository that borrows the project's objects.
 * The real commits before the bug's fix are replayed with that fix and its tests already in place, and
 * one more commit, at `position` among them, takes the fix out. The recorded failure then belongs to the last.
 */
export async function replant(clone: string, scratch: string, fix: string, position: number) {
  const { run, diff, commitLike } = await borrow(clone, scratch);

  const changed = (await run(['diff-tree', '-r', '--name-only', '-z', `${fix}^`, fix])).split('\0');
  const sources = changed.filter((path) => path.endsWith('.java') && !isTestPath(path));
  const tests = await run(['ls-tree', '-r', fix, '--', '-', ...changed.filter(isTestPath)]);
  const patch = await diff(fix, sources);

  async function treeOf(commit: string, isFixed: boolean): Promise<string> {
    await run(['read-tree', commit]);
    await run(['update-index', '--index-info'], tests && `${tests}\n`);
    if (isFixed) await run(['apply', '--cached', '-C1'], patch);
    return run(['write-tree']);
  }

  // The window reaches back as far as the fix applies.
  const past: { commit: string; fixed: string }[] = [];
  for (const commit of (
    await run(['rev-list', '--first-parent', `--max-count=${WINDOW - 1}`, `${fix}^`])
  ).split('\n')) {
    const fixed = await treeOf(commit, true).catch(() => undefined);
    if (!fixed) break;
    past.unshift({ commit, fixed });
  }
  let head = past[0]?.commit;
  if (!head) return undefined;

  let culprit = '';
  for (const [index, { commit, fixed }] of past.entries()) {
    const tree = culprit ? await treeOf(commit, false) : fixed;
    head = await commitLike(commit, head, tree, index === 0 ? 'Cover one more case' : undefined);
    if (index === position % past.length)
      head = culprit = await commitLike(commit, head, await treeOf(commit, false), 'Simplify');
  }
  return { rev: head, culprit };
}
