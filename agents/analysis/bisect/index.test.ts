import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { drawCase, simulate, straightRange } from '../../../test/support/bisect.ts';
import { seeded } from '../../../test/support/chaos/random.ts';
import { bisect, nextStep } from './index.ts';
import { narrow } from './narrow.ts';
import { Range } from './range.ts';
import { tallyOf } from './trials.ts';

const search = (each) => simulate(each, seeded(1));
const revisionsOf = ({ trials }) => new Set(trials.map(({ commit }) => commit));

describe('a search', () => {
  test('proves the culprit of any history with merges, on both sides', async () => {
    const parents = fc.array(fc.array(fc.nat(), { minLength: 1, maxLength: 2 }), {
      minLength: 1,
      maxLength: 25,
    });
    const proves = fc.asyncProperty(parents, fc.nat(), async (choices, pick) => {
      const all = choices.map((each, at) => ({
        commit: `${at + 1}`,
        parents: [...new Set(each.map((back) => `${at - (back % Math.min(4, at + 1))}`))],
      }));
      const reached = new Range('0', all.toReversed()).within(`${all.length}`);
      const range = new Range('0', all.filter(({ commit }) => reached.has(commit)).reverse());
      const culprit = range.commits[pick % range.commits.length];
      const found = await bisect({ range }, async (at) => (range.within(at).has(culprit) ? 'fail' : 'pass'));

      expect(found).toMatchObject({ verdict: 'proved', commit: culprit });
      expect(tallyOf(found.trials, culprit).fail).toBeGreaterThanOrEqual(3);
      for (const parent of range.parentsOf(culprit))
        expect(tallyOf(found.trials, parent).pass).toBeGreaterThan(0);
    });
    await fc.assert(proves, { seed: 1, numRuns: 100 });
  });

  test('tests three revisions when the ranking is right, and survives one that is wrong', async () => {
    const suspicion = new Map([
      ['7', 0.4],
      ['30', 0.3],
    ]);
    expect(revisionsOf(await search({ culprit: 7, suspicion }))).toEqual(new Set(['48', '7', '6']));
    expect(await search({ culprit: 19, suspicion: new Map([['7', 1]]) })).toMatchObject({ commit: '19' });
  });

  test('is 95% right in 14 runs on average, when the test also fails by chance', async () => {
    const random = seeded(1);
    let [right, runs] = [0, 0];
    for (let trial = 0; trial < 300; trial++) {
      const each = drawCase(trial, random);
      const found: any = await simulate(each, random);
      right += Number(each.culprit ? found.commit === `${each.culprit}` : found.verdict === 'flaky');
      runs += found.trials.length;
    }
    expect(right / 300).toBeGreaterThanOrEqual(0.95);
    expect(runs / 300).toBeLessThanOrEqual(14);
  });

  test.each([
    { flakeRate: 0.3 },
    { flakeRate: 0.5 },
    { flakeRate: 0.5, range: straightRange(2) },
    { flakeRate: 0.5, suspicion: new Map([['40', 0.9]]) },
  ])('proves at most one in a hundred when only chance fails the test: %#', async (each) => {
    const random = seeded(1);
    let proved = 0;
    for (let trial = 0; trial < 600; trial++)
      proved += Number((await simulate(each, random)).verdict === 'proved');
    expect(proved).toBeLessThanOrEqual(6);
  });

  test('blames no commit if the good one fails too, or the bad one passes', async () => {
    expect(await search({ culprit: 0 })).toMatchObject({ verdict: 'environment' });
    expect(await search({})).toMatchObject({ verdict: 'flaky' });
  });

  test('steps over commits that do not build, and never blames one beside them', async () => {
    const unbuildable = Array.from({ length: 20 }, (_, at) => 22 + at);
    for (const culprit of [5, 21, 43])
      expect(await search({ culprit, unbuildable })).toMatchObject({ commit: `${culprit}` });

    for (const suspicion of [undefined, new Map([['12', 1]])]) {
      const found: any = await search({ culprit: 12, unbuildable: [10, 11], suspicion });
      expect(found).toMatchObject({ verdict: 'unknown', reason: 'untestable' });
      expect(found.candidates).toEqual(expect.arrayContaining(['10', '11', '12']));
    }
  });

  test('keeps to its budget, and goes on from any point as it did the first time', async () => {
    const { trials, ...verdict } = await search({ culprit: 20, flakeRate: 0.3 });
    const range = straightRange();
    for (const [done, { commit }] of trials.entries())
      expect(nextStep({ range }, trials.slice(0, done))).toEqual({ run: commit });
    expect(nextStep({ range }, trials)).toEqual(verdict);
    expect(nextStep({ range, mostRuns: 5 }, trials.slice(0, 5))).toMatchObject({ reason: 'out_of_runs' });
  });
});

test('narrowing finds exactly the items that are needed, or stops at its budget with enough', async () => {
  const items = Array.from({ length: 12 }, (_, at) => at);
  const narrows = fc.asyncProperty(
    fc.subarray(items, { minLength: 1 }),
    fc.nat(8),
    async (needed, budget) => {
      let tries = 0;
      const isEnough = async (chosen) => ++tries > 0 && needed.every((item) => chosen.includes(item));
      expect(await narrow(items, isEnough, budget)).toEqual(expect.arrayContaining(needed));
      expect(tries).toBeLessThanOrEqual(budget);
      expect(await narrow(items, isEnough, 1000)).toEqual(needed);
    },
  );
  await fc.assert(narrows, { seed: 1, numRuns: 50 });
});
