import { isProductCode } from '../../agents/analysis/stack-trace-paths.ts';
import { borrow } from './borrowed-history.ts';

const WINDOW = 20;

export interface Case {
  repo: string;
  /** An upstream commit that mends the code and tests that. */
  fix: string;
  /** The newest of the real commits, which all come after the fix. */
  last: string;
  /** How many of them come before the culprit. */
  after: number;
}

/** Replays the real commits. One more among them undoes the fix's code, and leaves its test. */
export async function bury({ fix, last, after }: Case, clone: string, scratch: string) {
  const { run, diff, commitLike } = await borrow(clone, scratch);
  const changed = (await run(['diff-tree', '-r', '--name-only', '-z', `${fix}^`, fix])).split('\0');
  const patch = await diff(fix, changed.filter(isProductCode));
  async function unfixed(commit: string) {
    await run(['read-tree', commit]);
    await run(['apply', '--cached', '--reverse', '-C1'], patch);
    return run(['write-tree']);
  }

  const listed = await run(['rev-list', '--first-parent', '--reverse', `--max-count=${WINDOW + 1}`, last]);
  const [good = '', ...real] = listed.split('\n');
  let bad = good;
  for (const commit of real.slice(0, after)) bad = await commitLike(commit, bad, `${commit}^{tree}`);
  const before = real[after - 1] ?? good;
  const culprit = await commitLike(before, bad, await unfixed(before), 'Simplify');
  bad = culprit;
  for (const commit of real.slice(after)) bad = await commitLike(commit, bad, await unfixed(commit));
  await run(['update-ref', 'HEAD', bad]);
  return { good, bad, culprit };
}
