import type { Streak } from '../../../schemas/tools/test-history.ts';
import type { Build } from './build.ts';
import type { Run } from './ledger.ts';

const MOST_STREAKS = 5;

export const buildAt = ({ number, head }: Build) => ({ number, commit: head.commit });

/** Both are newest first. */
export function streaksOf(runs: Run[]): Streak[] {
  const streaks: Streak[] = [];
  for (const { build, outcome, failure } of runs) {
    const { signature, numbers: values } = (outcome === 'failed' && failure) || {};
    const streak = streaks.at(-1);
    if (streak?.outcome === outcome && streak.signature === signature) {
      streak.builds++;
      streak.first = buildAt(build);
      if (streak.values !== values) streak.values = undefined;
    } else if (streaks.length < MOST_STREAKS) {
      streaks.push({ outcome, signature, values, builds: 1, first: buildAt(build), last: buildAt(build) });
    } else break;
  }
  return streaks;
}
