import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { scratchDir } from '../../../test/support/scratch.ts';
import { HistoryStore } from '../../../test/support/test-history.ts';
import { build, failure } from '../../../test/support/triage.ts';
import { changesBetween, ENTRY_CHARS, listOf, stateIn } from './entries.ts';
import { essenceOf } from './signature.ts';

const commit = 'c'.repeat(40);
const [total, tax] = [failure('total'), failure('tax', 'no tax')];
const many = Array.from({ length: 1000 }, (_, n) => `case${n}`).concat('total');

function storeWith(...results) {
  const store = new HistoryStore();
  return { store, events: results.map((result) => store.add(result)) };
}

const onMain = async (store) => {
  const { failures } = await store.history.about(store.add(build(1, { pr: 7, failures: [total] })), []);
  return failures[0].target[0]?.latest.map(({ outcome, last }) => `${outcome} ${last.number}`);
};

test('a list with its changes says of every test what the new list says', () => {
  const id = fc.integer({ min: 0, max: 40 }).map((n) => n.toString(16).padStart(11, '0'));
  const list = fc
    .array(fc.tuple(id, fc.constantFrom('P', 'F', 'S')))
    .map((all) => listOf(all.map((e) => e.join(''))));
  fc.assert(
    fc.property(list, list, id, (from, to, test) => {
      const state = stateIn(changesBetween(from, to, Infinity), test) ?? stateIn(from, test);
      expect(state === '-' ? undefined : state).toBe(stateIn(to, test));
    }),
    { seed: 1, numRuns: 500 },
  );
});

test('a build like the last is stored as its differences, which outlast the build that they lean on', async () => {
  const { store, events } = storeWith(build(1, { ran: many }));
  await store.readAll();
  const second = store.add(build(2, { ran: many.slice(1), failures: [total] }));
  store.add(build(3, { ran: many }));
  expect(store.records.get(second.trace_id)[0].outcomes.changes).toHaveLength(2 * ENTRY_CHARS);
  expect(second.tests.outcomes).toBeUndefined();

  await store.readAll();
  store.erase(events[0]);
  expect(await onMain(store)).toEqual(['passed 3', 'failed 2']);
  expect(store.records.get(store.add(build(4, { ran: many })).trace_id)[0].outcomes).toHaveProperty('whole');
});

test('differences whose list is gone claim no pass', async () => {
  const { store, events } = storeWith(build(1, { ran: many }));
  await store.readAll();
  store.add(build(2, { ran: many }));
  store.expire(events[0]);
  expect(await onMain(store)).toEqual(['unlisted 2']);
});

test.each(['erase', 'expire'])('to %s a trace takes it out of the history, read or not', async (remove) => {
  const { store, events } = storeWith(build(1), build(2, { failures: [total] }));
  await store.readAll();
  store[remove](events[1]);
  store[remove](store.add(build(3, { failures: [total] })));
  expect(await onMain(store)).toEqual(['passed 1']);
});

test('a trace that has no outcomes gets them from its upload, and no new record leans on those', async () => {
  const store = new HistoryStore();
  store.addOld(build(1, { part: 'a', ran: many }));
  await store.readAll();
  store.addOld(build(2, { part: 'a', ran: many, skipped: ['total'] }));
  expect(await onMain(store)).toEqual(['passed 1']);
  expect(store.pack(build(3, { ran: many })).outcomes).toHaveProperty('whole');
});

test("one project's builds say nothing about another's", async () => {
  expect(await onMain(storeWith(build(1, { project: 'bank' })).store)).toBeUndefined();
});

test('neither the index nor the answer holds a name or a message', async () => {
  const file = join(scratchDir(), 'index.db');
  const store = new HistoryStore(file);
  const secret = {
    branch: 'velvet',
    job: 'velvet/job',
    commit,
    failures: [failure('velvetTest', 'velvet broke')],
  };
  store.add(build(1, secret));
  const answer = await store.history.about(store.add(build(2, secret)), []);
  expect(answer.failures[0].own).toMatchObject([
    { outcome: 'failed', signature: answer.failures[0].signature },
  ]);
  expect(JSON.stringify(answer)).not.toContain('velvet');
  store.index.confirm();
  const stored = [file, `${file}-wal`].map((path) => readFileSync(path, 'latin1')).join();
  expect(stored).toContain('shop');
  expect(stored).not.toMatch(/velvet|CartTest|ccccccc/);
  store.index.close();
});

describe('the flaky tests', () => {
  const listed = async (...results) =>
    (await storeWith(...results).store.history.flakiest(['shop'])).tests.map(({ name }) => name).sort();
  const red = (number, failures, options = {}) => build(number, { commit, failures, ...options });

  test('include one that flips beside a broken one, and two that take turns', async () => {
    expect(await listed(red(1, [total, tax]), red(2, [tax]))).toEqual(['total']);
    expect(await listed(red(1, [total]), red(2, [tax]))).toEqual(['tax', 'total']);
    const turns = [1, 2, 3, 4, 5, 6].map((n) => build(n, { failures: [n % 2 ? total : tax] }));
    expect(await listed(...turns)).toEqual(['tax', 'total']);
  });

  test('count a build once, however many of its parts report the failure', async () => {
    const { store } = storeWith(red(1, [total], { part: 'a' }), red(1, [total]), build(2, { commit }));
    expect((await store.history.flakiest(['shop'])).tests).toMatchObject([{ contradicted: 1 }]);
  });

  test.each([
    ['another suite of the same build', build(1, { commit, part: 'b' })],
    ['another commit', build(2)],
    ['another job', build(2, { commit, job: 'shop/lint' })],
    ['a build that skipped it', build(2, { commit, skipped: ['total'] })],
    ['a fork', build(2, { commit, from_fork: true })],
  ])('do not include one that passed only in %s', async (_where, green) => {
    expect(await listed(red(1, [total], { part: 'a' }), green)).toEqual([]);
  });

  test('do not include one that passed on a newer target, or has failed ever since it passed', async () => {
    const on = (base) => ({ pr: 1, commit, base: base.repeat(40) });
    expect(await listed(red(1, [total], on('d')), build(2, on('e')))).toEqual([]);
    expect(await listed(build(1, { commit }), red(2, [total]), red(3, [total]))).toEqual([]);
  });
});

describe('a signature', () => {
  const shape = ([message, details]: any) => essenceOf({ class_name: '', name: '', message, details }).shape;
  const python = (place, error) => [
    '',
    `Traceback (most recent call last):\n  File "${place}", line 3, in f\n    g()\n${error}`,
  ];

  test.each([
    [['waited 1.5 s for /tmp/a1/lock'], ['waited 20 s for /tmp/zz/lock']],
    [['no order 3fa85f64-5717-4562-b3fc-2c963f66afa6'], ['no order 9b1deb4d-3b7d-4bad-9bdd-2b0d7b3dcb6d']],
    [
      ['it broke', 'at f (/ws/PR-7/a.js:1:2)'],
      ['it broke', 'at f (/ws/main/a.js:9:2)\nat node:internal/x:1:1'],
    ],
    [
      ['Failed', '=== RUN TestA\n a_test.go:12: got 1\n--- FAIL: TestA (0.1s)'],
      ['Failed', 'a_test.go:14: got 2'],
    ],
    [python('C:\\ws\\a.py', 'KeyError: 1'), python('/ws/a.py', 'KeyError: 2')],
  ])('is the same for %j and %j', (a, b) => expect(shape(a)).toBe(shape(b)));

  test.each([
    [
      ['it is null', 'at shop.Cart.total(Cart.java:3)'],
      ['it is null', 'at shop.Tax.rate(Tax.java:3)'],
    ],
    [
      ['Failed', 'a_test.go:12: timed out'],
      ['Failed', 'a_test.go:12: wrong total'],
    ],
    [
      ['AssertionError', 'def test():\nE   no rows'],
      ['AssertionError', 'def test():\nE   too slow'],
    ],
    [python('a.py', 'KeyError: 1'), python('a.py', 'TimeoutError')],
  ])('differs for %j and %j', (a, b) => expect(shape(a)).not.toBe(shape(b)));
});
