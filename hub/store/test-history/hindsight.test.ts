import { expect, test } from 'vitest';
import { HistoryStore } from '../../../test/support/test-history.ts';
import { build, failure } from '../../../test/support/triage.ts';
import { cleanRuns, hindsight } from './hindsight.ts';

const FLAKE = failure('total', 'the cart was not ready');
const red = { failures: [FLAKE] };
const excused = build(1, { pr: 7, ...red });

async function ledgerOf(builds: any[]) {
  const store = new HistoryStore();
  for (const each of builds) store.add(each);
  const ledger = await store.history.ledgerOf('shop');
  return { ledger, id: ledger.hashes.test(FLAKE), all: ledger.buildsWith(ledger.newestResults(100)) };
}

test.each([
  ['unknown', []],
  ['passed', [build(2, { pr: 7, commit: excused.refs.commit })]],
  ['passed', [build(2, { pr: 7, ...red }), build(3, { pr: 7 })]],
  ['kept_failing', [build(2, { pr: 7, ...red }), build(3, { pr: 7, ...red }), build(4, { pr: 7 })]],
  ['broke_mainline', [build(1), build(2, red), build(3, red), build(4, red)]],
  ['unknown', [build(1, red), build(2, red), build(3), build(4, red)]],
  ['unknown', [1, 2, 3].map((number) => build(number, { failures: [failure('total', 'no price')] }))],
])('an excused failure is %s after %#', async (expected, later) => {
  const { ledger, id, all } = await ledgerOf([excused, ...later]);
  expect(hindsight(ledger, id, all.at(-1), 'main')).toBe(expected);
});

test('a skipped run is no clean run, a retry starts the count again, and a fork has no say', async () => {
  const builds = [
    build(1),
    build(2, { flaky: [FLAKE] }),
    build(3),
    build(4, { skipped: ['total'] }),
    build(5),
  ];
  const { ledger, id, all } = await ledgerOf([...builds, build(1, { pr: 7, from_fork: true })]);
  expect(cleanRuns(ledger, id, all, 0)).toBe(2);
  expect(cleanRuns(ledger, id, all, Date.now() + 1)).toBe(0);
});
