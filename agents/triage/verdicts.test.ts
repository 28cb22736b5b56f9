import { describe, expect, test } from 'vitest';
import { build, failure, triage } from '../../test/support/triage.ts';

const total = failure('total');
const red = (number, options = {}) => build(number, { failures: [total], ...options });
const commit = 'c'.repeat(40);
const verdictOf = async (event, history = [], world = {}) =>
  (await triage(event, { history, ...world })).verdict;
const flipping = [build(1), red(2), build(3), build(4), red(5), build(6)];

describe('a failed test is', () => {
  test.each([
    ['unknown', 'with no history and no repository', red(1), []],
    ['new', 'when the build before passed', red(2), [build(1)]],
    ['new', 'when only another test failed before', red(2), [build(1, { failures: [failure('other')] })]],
    ['new', 'when Jenkins gives its age as 1', build(2, { failures: [{ ...total, age: 1 }] }), []],
    ['new', 'when the target branch passes', red(1, { pr: 7 }), [build(1), build(2)]],
    [
      'new',
      "when the pull request's earlier commit broke it",
      red(2, { pr: 7 }),
      [build(1), red(1, { pr: 7 })],
    ],
    ['new', 'when the breaking commit is built again', red(3, { commit }), [build(1), red(2, { commit })]],
    ['already_broken', 'when the target branch fails alike', red(1, { pr: 7 }), [build(1), red(2)]],
    ['already_broken', 'when an earlier commit of the branch broke it', red(3), [build(1), red(2)]],
    [
      'already_broken',
      "when one of the target's jobs fails alike",
      red(1, { pr: 7 }),
      [red(2), build(9, { job: 'lint' })],
    ],
    [
      'already_broken',
      "when the target's newest build was aborted",
      red(1, { pr: 7 }),
      [red(2), build(3, { result: 'aborted' })],
    ],
    [
      'unknown',
      'when the target branch fails differently',
      red(1, { pr: 7 }),
      [build(2, { failures: [failure('total', 'no database')] })],
    ],
    [
      'unknown',
      'when the target branch never got to its tests',
      red(1, { pr: 7 }),
      [build(2, { failures: [] })],
    ],
    [
      'unknown',
      'when a service refused it',
      build(2, { failures: [failure('a', 'connect ECONNREFUSED')] }),
      [build(1)],
    ],
    ['flaky', 'when the same commit passed', red(2, { commit }), [build(1, { commit })]],
    ['flaky', 'when it comes and goes on the target branch', red(1, { pr: 7 }), flipping],
    [
      'flaky',
      'when it needed a rerun on the target branch',
      red(1, { pr: 7 }),
      [build(1, { flaky: [total] })],
    ],
    [
      'infrastructure',
      'when the disk was full',
      build(1, { failures: [failure('a', 'IOException: No space left on device')] }),
      [],
    ],
  ])('%s %s', async (verdict, _when, event, history) => {
    expect(await verdictOf(event, history)).toBe(verdict);
  });
});

describe('a real break is not called flaky', () => {
  test.each([
    ['another job passed on the commit', red(2, { commit }), [build(1, { commit, job: 'lint' })]],
    ['another upload of the same build passed', red(2, { commit }), [build(2, { commit })]],
    ['one upload of an earlier build passed', red(2, { commit }), [build(1, { commit }), red(1, { commit })]],
    [
      'the commit passed with fewer tests',
      red(2, { commit }),
      [build(1, { commit, total: 3, ran: 'unlisted' })],
    ],
    [
      'the commit passed on an older target',
      red(2, { pr: 7, commit, base: 'e'.repeat(40) }),
      [build(1, { pr: 7, commit, base: 'd'.repeat(40) })],
    ],
    [
      'the commit passed once and has failed ever since',
      red(3, { commit }),
      [build(1, { commit }), red(2, { commit })],
    ],
    ['it was broken and mended once before', red(4), [build(1), red(2), build(3)]],
    [
      'its pull request broke and mended it twice',
      red(7, { pr: 7 }),
      [1, 2, 3, 4, 5, 6].map((n) => (n % 3 === 2 ? red : build)(n, { pr: 7 })),
    ],
    [
      'a flaky test fails in a new way',
      build(1, { pr: 7, failures: [failure('total', 'NullPointerException')] }),
      flipping,
    ],
    [
      'a flaky test fails on every retry',
      build(1, { pr: 7, failures: [{ ...total, failed_attempts: 3 }] }),
      flipping,
    ],
    ['a flaky test fails twice running', red(2, { pr: 7 }), [...flipping, red(1, { pr: 7 })]],
    ['another test is flaky', build(1, { pr: 7, failures: [total, failure('tax', 'no tax')] }), flipping],
    [
      'the report leaves failures out',
      red(1, { pr: 7, tests: { total: 900, failed: 500, skipped: 0, failures: [total], flaky: [] } }),
      flipping,
    ],
    [
      'it asserts on an outage',
      build(1, { failures: [failure('a', 'expected "No space left on device" but got ""')] }),
      [],
    ],
    [
      'its own server resets the connection',
      build(1, { failures: [failure('a', 'SocketException: Connection reset')] }),
      [],
    ],
  ])('when %s', async (_when, event, history) => {
    expect(['new', 'unknown']).toContain(await verdictOf(event, history));
  });

  test('when the change touches what a flaky test tests', async () => {
    const changes = [{ commit, subject: 'Round', paths: ['src/main/java/shop/Cart.java'] }];
    const answers = { build_details: () => ({ changes, failed_children: [] }) };
    expect(await verdictOf(red(1, { pr: 7 }), flipping, { answers })).toBe('unknown');
    expect(await verdictOf(red(2, { pr: 7 }), [build(1)], { answers })).toBe('new');
  });
});

describe('with no failed test', () => {
  const logged = (log, options = {}) => build(2, { failures: [], log, ...options });
  const compileError = "+ make\nsrc/cart.c:3:1: error: unknown type name 'item'\nmake: *** [all] Error 1\n";

  test.each([
    [
      'infrastructure',
      'a failed download',
      logged('+ git fetch\nfatal: Could not resolve host: git.test\n'),
      [],
    ],
    ['new', 'a compile error after a green build', logged(compileError, { pr: 7 }), [build(1)]],
    [
      'unknown',
      'a compile error while the target is red',
      logged(compileError, { pr: 7 }),
      [build(1, { failures: [] })],
    ],
    ['unknown', 'a bare exit code', logged('ERROR: script returned exit code 1\n'), [build(1)]],
    ['unknown', 'a time limit', logged('ERROR: Job failed: execution took longer than 1h0m0s seconds\n'), []],
    ['unknown', 'no log', logged(undefined), []],
    ['flaky', 'a commit that passed before', logged('it broke\n', { commit }), [build(1, { commit })]],
  ])('the verdict is %s for %s', async (verdict, _what, event, history) => {
    expect(await verdictOf(event, history)).toBe(verdict);
  });

  test('a failed download may be the fault of a change to the set-up', async () => {
    const changes = [{ commit, subject: 'Use a mirror', paths: ['ci/Dockerfile'] }];
    const answers = { build_details: () => ({ changes, failed_children: [] }) };
    expect(await verdictOf(logged('curl: (6) Could not resolve host: miror.test\n'), [], { answers })).toBe(
      'unknown',
    );
  });

  test("a team's known cause decides, unless the build got past it and broke on something else", async () => {
    const knownCauses = [{ contains: 'licence server busy', verdict: 'flaky', advice: 'Ask in #tools.' }];
    const report = await triage(logged('+ synth\nlicence server busy\n'), { knownCauses });
    expect(report.verdict).toBe('flaky');
    expect(report.evidence[0]).toMatchObject({ items: ['Ask in #tools.'], origin: 'other' });
    expect(await verdictOf(logged(`licence server busy\n${compileError}`), [], { knownCauses })).toBe(
      'unknown',
    );
  });

  test("a failed child build's log is read in place of its parent's", async () => {
    const answers = {
      build_details: () => ({ changes: [], failed_children: [{ job: 'shop/native', number: 5 }] }),
      build_log: ({ child }) => ({ text: child === 0 ? compileError : 'native failed', first_line: 1 }),
    };
    const [evidence] = (await triage(logged(undefined), { answers })).evidence;
    expect(evidence.title).toContain('shop/native');
    expect(evidence.code).toContain("unknown type name 'item'");
  });
});
