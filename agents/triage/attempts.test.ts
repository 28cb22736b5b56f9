import { expect, test } from 'vitest';
import { build, failure, triage } from '../../test/support/triage.ts';

const total = failure('total');

function attempt(count: number, pr: number, options = {}) {
  const event = build(9, { pr, commit: String(pr).repeat(40), ...options });
  return {
    ...event,
    refs: { ...event.refs, build: { ...event.refs.build, attempt: count } },
  } as typeof event;
}
const red = (count: number, pr: number, options = {}) =>
  attempt(count, pr, { failures: [total], ...options });
const verdictAfter = async (...history) =>
  (await triage(red(1, 7), { history: [build(1), ...history] })).verdict;

test('an attempt that passes shows a flake, even when the target has moved meanwhile', async () => {
  const flakeIn = (pr) => [red(1, pr, { base: 'd'.repeat(40) }), attempt(2, pr, { base: 'e'.repeat(40) })];
  expect(await verdictAfter(...flakeIn(1), ...flakeIn(2))).toBe('flaky');
});

test('attempts that fail again show none, nor does a pass that every later attempt contradicts', async () => {
  const stays = (pr) => [red(1, pr), red(2, pr)];
  const breaks = (pr) => [attempt(1, pr), red(2, pr), red(3, pr)];
  expect(await verdictAfter(...stays(1), ...stays(2))).not.toBe('flaky');
  expect(await verdictAfter(...breaks(1), ...breaks(2))).not.toBe('flaky');
});

test("a green attempt does not carry the first one's failures", async () => {
  const report = await triage(attempt(2, 7), { history: [red(1, 7)] });
  expect(report).toMatchObject({ title: '120 tests passed', all_clear: true });
});

test("one job's outage does not excuse another's compile error", async () => {
  const logs = [
    'fatal: Could not resolve host: git.test',
    "+ make\nsrc/cart.c:3:1: error: unknown type name 'item'\nmake: *** [all] Error 1",
  ];
  const answers = {
    build_details: () => ({
      changes: [],
      failed_children: ['fetch', 'compile'].map((job) => ({ job, number: 2 })),
    }),
    build_log: ({ child }) => ({ text: logs[child], first_line: 1 }),
  };
  const report = await triage(build(2, { pr: 7, failures: [] }), { history: [build(1)], answers });
  expect(report.verdict).toBe('new');
  expect(report.evidence[0].title).toContain('compile');
});
