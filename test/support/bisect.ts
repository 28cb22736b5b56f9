import { bisect, type Search } from '../../agents/analysis/bisect/index.ts';
import { Range } from '../../agents/analysis/bisect/range.ts';
import type { Random } from './chaos/random.ts';

export const COMMITS = 48;

/** Commits named "1" to `length`, after the good commit "0". */
export const straightRange = (length = COMMITS) =>
  new Range(
    '0',
    Array.from({ length }, (_, age) => ({ commit: `${length - age}`, parents: [`${length - age - 1}`] })),
  );

/** The test fails by chance up to 30% of the time, and every fifth trial has no culprit. */
export const drawCase = (trial: number, random: Random) => ({
  culprit: trial % 5 === 0 ? undefined : 1 + Math.floor(random.share() * COMMITS),
  flakeRate: 0.3 * random.share(),
});

interface Case extends Partial<Search> {
  culprit?: number;
  flakeRate?: number;
  unbuildable?: number[];
}

/** The real search, on a test that is only a function. */
export const simulate = ({ culprit, flakeRate = 0, unbuildable = [], ...search }: Case, random: Random) =>
  bisect({ range: straightRange(), ...search }, async (commit) => {
    if (unbuildable.includes(Number(commit))) return 'skip';
    return (culprit !== undefined && Number(commit) >= culprit) || random.chance(flakeRate) ? 'fail' : 'pass';
  });
