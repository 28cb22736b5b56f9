/** Scores triage on a synthetic repository: `npx tsx bench/busy-repository.ts FIRST_SEED LAST_SEED` */

import { counted, inColumns } from '../text/wording.ts';
import { emptyScore, type Score, simulate } from './busy-repository/simulate.ts';

const CHANGES = { first: 200, later: 600 };

const [from = 101, to = 108] = process.argv.slice(2).map(Number);
const totals = { first: emptyScore(), later: emptyScore() };
for (let seed = from; seed <= to; seed++) {
  const scores = await simulate(seed, CHANGES);
  for (const period of ['first', 'later'] as const)
    for (const key of Object.keys(totals[period]) as (keyof Score)[])
      totals[period][key] += scores[period][key];
}

const row = (measure: string, part: keyof Score, whole: keyof Score) => [
  measure,
  ...[totals.later, totals.first].map(
    (score) => `${((100 * score[part]) / score[whole]).toFixed(2)}% (${score[part]} of ${score[whole]})`,
  ),
];
const rows = [
  [`Seeds ${from} to ${to}`, `The next ${counted(CHANGES.later, 'change')}`, `The first ${CHANGES.first}`],
  row('Innocent changes blamed', 'blamed', 'innocent'),
  row('  of those with a red build', 'blamed', 'innocentAndRed'),
  row('Real breaks excused', 'excused', 'breaks'),
  row('Real breaks blamed', 'caught', 'breaks'),
  row('Flaky failures cleared', 'cleared', 'flaky'),
];
console.log(inColumns(rows).join('\n'));
