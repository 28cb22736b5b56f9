import { describe, expect, test } from 'vitest';
import { Report } from '../../../schemas/report.ts';
import { HistoryStore } from '../../../test/support/test-history.ts';
import { build, failure } from '../../../test/support/triage.ts';
import { byProof, byReruns, byRevert } from './builds.ts';

const [FIRST, SECOND, STRANGER] = ['1', '2', '3'].map((digit) => digit.repeat(40));
const red = { failures: [failure('total')] };
const commit = 'c'.repeat(40);
const rerun = (number: number, options = {}) => build(number, { commit, ...options });
const saying = (verdict: string, ...suspects: string[]) =>
  Report.parse({
    title: 'An answer',
    verdict,
    suspects: suspects.map((commit) => ({ commit, reasons: [] })),
  });

/** Build 5 is the one that was judged. */
async function judged(report: Report, others: any[], options: object = red) {
  const store = new HistoryStore();
  const event = store.add(rerun(5, options));
  for (const each of others) store.add(each);
  const ledger = await store.history.ledgerOf('shop');
  return { event, report, ledger, build: ledger.buildsWith([1])[0] };
}

describe('reruns', () => {
  const gradeOf = async (verdict: string, others: any[], options?: object) =>
    byReruns(await judged(saying(verdict), others, options))?.grade;

  test.each([
    ['flaky', 'right'],
    ['infrastructure', 'right'],
    ['new', 'wrong'],
    ['already_broken', undefined],
  ])('a pass on the same code makes %s %s', async (verdict, grade) => {
    expect(await gradeOf(verdict, [rerun(6)])).toBe(grade);
  });

  test.each([
    ['nothing has come', []],
    ['it passed on another commit', [build(6)]],
    ['the test was skipped', [rerun(6, { skipped: ['total'] })]],
    ['the test did not run', [rerun(6, { ran: ['tax'] })]],
    ['a green rerun ran fewer tests, and names none', [rerun(6, { ran: 'unlisted', total: 119 })]],
    ['another job passed it', [rerun(6, { job: 'shop/arm' })]],
    ['the pass came before', [rerun(4)]],
    ['a fork says that it passed', [rerun(6, { from_fork: true })]],
    ['the rerun was aborted', [rerun(6, { result: 'aborted' })]],
    ['one rerun failed too', [rerun(6, red)]],
    ['later commits fail too', [build(6, red), build(7, red)]],
    [
      'reruns fail otherwise',
      [6, 7].map((number) => rerun(number, { failures: [failure('total', 'no disk')] })),
    ],
    ['reruns fail, but it had passed on this code', [rerun(4), rerun(6, red), rerun(7, red)]],
  ])('nothing is shown if %s', async (_, others) => {
    expect([await gradeOf('flaky', others), await gradeOf('new', others)]).toEqual([undefined, undefined]);
  });

  test('a pull request on a newer target is other code', async () => {
    const [before, after] = [FIRST, SECOND].map((base) => ({ pr: 7, base }));
    expect(await gradeOf('new', [rerun(6, after)], { ...before, ...red })).toBeUndefined();
    expect(await gradeOf('new', [rerun(6, before)], { ...before, ...red })).toBe('wrong');
  });

  test('every failed test must pass', async () => {
    const both = { failures: [failure('total'), failure('tax')] };
    expect(await gradeOf('new', [rerun(6, red)], both)).toBeUndefined();
  });

  test('with no failed test, the whole build must pass', async () => {
    expect(await gradeOf('infrastructure', [rerun(6)], { failures: [] })).toBe('right');
    expect(await gradeOf('infrastructure', [rerun(6, { part: 'a' })], { failures: [] })).toBeUndefined();
  });

  test('a flake that fails twice more was wrong, until it passes; an outage may just last', async () => {
    const twice = [rerun(6, red), rerun(7, red)];
    expect(byReruns(await judged(saying('flaky'), twice))).toMatchObject({ grade: 'wrong', isOpen: true });
    expect(await gradeOf('flaky', [...twice, rerun(8)])).toBe('right');
    expect(await gradeOf('infrastructure', twice)).toBeUndefined();
  });
});

test.each([
  [saying('new', FIRST, SECOND), saying('proved', FIRST), 'right'],
  [saying('new', FIRST, SECOND), saying('proved', SECOND), 'wrong'],
  [saying('new'), saying('proved', FIRST), undefined],
  [saying('new', FIRST), saying('flaky'), 'wrong'],
  [saying('new', FIRST), saying('already_broken'), 'wrong'],
  [saying('new', FIRST), saying('not_reproduced'), undefined],
  [saying('new', FIRST), saying('unproved', FIRST), undefined],
  [saying('flaky'), saying('flaky'), 'right'],
  [saying('flaky'), saying('proved', FIRST), 'wrong'],
  [saying('already_broken'), saying('already_broken'), 'right'],
  [saying('already_broken'), saying('proved', FIRST), undefined],
])('proof %#', async (report, proof, grade) => {
  expect(byProof(await judged(report, []), proof, 'trace')?.grade).toBe(grade);
});

test('a retraction is wrong until more is known', async () => {
  const failed = await judged(saying('new', FIRST), []);
  expect(byProof(failed, saying('not_reproduced'), failed.event.trace_id)).toMatchObject({
    grade: 'wrong',
    isOpen: true,
  });
});

describe('reverts', () => {
  const revert = (of: string) => `This reverts commit ${of}.`;

  test.each([
    ['of the first suspect', [build(6)], [revert(FIRST)], 'right'],
    ['after more red builds', [build(6, red), build(7)], [revert(FIRST)], 'right'],
    ['of the second suspect', [build(6)], [revert(SECOND)], 'wrong'],
    ['of something else', [build(6)], [revert(STRANGER)], undefined],
    ['among other commits', [build(6)], [revert(FIRST), 'Fix the total'], undefined],
    ['of two commits in one', [build(6)], [`${revert(FIRST)}\n${revert(SECOND)}`], undefined],
    ['that is only talked about', [build(6)], [`Better than "${revert(FIRST)}"`], undefined],
    ['that did not help', [build(6, red)], [revert(FIRST)], undefined],
    ['that removed the test', [build(6, { ran: ['tax'] })], [revert(FIRST)], undefined],
    ['after the test was left out', [build(6, { skipped: ['total'] }), build(7)], [revert(FIRST)], undefined],
  ])('a revert %s', async (_, others, bodies, grade) => {
    const failed = await judged(saying('new', FIRST, SECOND), others);
    const [last, green] = [failed.event, ...others].slice(-2);
    const finding = await byRevert(failed, async (range) => {
      expect(range).toEqual({ after: last.refs.commit, rev: green.refs.commit });
      return bodies.map((body) => ({ body }) as any);
    });
    expect(finding?.grade).toBe(grade);
  });
});
