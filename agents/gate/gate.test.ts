import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { gate } from '../../test/support/gate.ts';
import { TestRepository } from '../../test/support/git.ts';
import { build, failure } from '../../test/support/triage.ts';
import { isTooBroad } from './known-causes.ts';

const HEAD = 'c'.repeat(40);
const FLAKE = failure('total', 'the cart was not ready');
const BREAK = failure('tax', 'expected 19 but got 7');
/** `total` is a known flake, and main is green. */
const history = [build(1, { flaky: [FLAKE], total: 4 }), build(2, { total: 4 })];

const change = (options: object = {}, number = 1) =>
  build(number, { pr: 7, commit: HEAD, total: 4, ...options });
const last = async (results: any[], world = {}) => (await gate(results, { history, ...world })).at(-1);
const suites = (sizes: Record<string, number>, failures: any[] = [], skipped = 0) => {
  const names = (size: number, from = 0) => Array.from({ length: size }, (_, index) => `t${from + index}`);
  const outcomes = Object.entries(sizes).map(([class_name, size]) => ({
    class_name,
    passed: names(size),
    failed: [],
    skipped: names(skipped, size),
  }));
  const failed = failures.map(({ class_name, name }) => ({
    class_name,
    passed: [],
    failed: [name],
    skipped: [],
  }));
  const total = Object.values(sizes).reduce((sum, size) => sum + size + skipped, failures.length);
  return {
    result: failures.length > 0 ? 'failed' : 'passed',
    tests: {
      total,
      failed: failures.length,
      skipped,
      failures,
      flaky: [],
      outcomes: [...outcomes, ...failed],
    },
  };
};

describe('failed tests', () => {
  test('a known flake is excused, with its evidence', async () => {
    expect(await last([change({ failures: [FLAKE] })])).toBe(
      'success: Excused: `CartTest.total` (flaky). The same failure came and went in 1 mainline build.',
    );
  });

  test.each([
    ['a real break beside a flake', [FLAKE, BREAK]],
    ['a flaky test that fails in a new way', [failure('total', 'TypeError: price is undefined')]],
    ['a suite that could not start', [failure('<init>', 'No space left on device')]],
  ])('%s is not', async (_, failures) => {
    expect(await last([change({ failures })])).toMatch(/^failure: Not excused/);
  });

  test('what main has too is excused', async () => {
    const red = [build(3, { failures: [BREAK] })];
    expect(await last([change({ failures: [BREAK] })], { history: red })).toMatch(/^success.*already broken/);
  });

  test('failures that the report leaves out are not excused by those that it names', async () => {
    const cut = change({ failures: [FLAKE] });
    cut.tests.failed = 300;
    expect(await last([cut])).toMatch(/^failure: .* more failed tests than its report names/);
  });

  test('an outage excuses a few tests, and not most of them', async () => {
    const full = (name: string) => failure(name, 'java.io.IOException: No space left on device');
    expect(await last([change({ failures: [full('tax')] })])).toMatch(/^success/);
    expect(await last([change({ failures: [...'abcdef'].map(full), total: 9 })])).toMatch(/to an outage/);
  });
});

describe('known causes', () => {
  const busy = failure('tax', 'error #42: licence server busy', {
    details: '  at com.acme.shop.Cart.tax(Cart.java:3)',
  });
  const knowing = (contains: string) => ({ knownCauses: [{ contains, verdict: 'infrastructure' }] });

  test.each(['licence server busy', 'error #42'])('"%s" opens the gate', async (text) => {
    expect(await last([change({ failures: [busy] })], knowing(text))).toMatch(/^success/);
  });

  test.each(['error', 'licence', 'com.acme.shop'])('"%s" does not', async (text) => {
    expect(await last([change({ failures: [busy] })], knowing(text))).toMatch(/^failure.*too broad/);
  });

  test('words that any failure has are too broad, however many', () => {
    const broad = [
      'exit code 1',
      'AssertionError',
      'java.lang.NullPointerException',
      'Test failed',
      'Connection',
      'expected:',
      'timed out',
    ];
    expect(broad.filter((text) => !isTooBroad(text))).toEqual([]);
    expect(
      ['ECONNRESET', 'ORA-12516', 'status 503', 'StaleElementReference', '许可证服务器正忙请稍后'].filter(
        isTooBroad,
      ),
    ).toEqual([]);
  });

  test('neither a known cause nor a known flake excuses a test that the change touches', async () => {
    const repository = new TestRepository({
      files: { 'src/Cart.java': 'class Cart {}', 'test/CartTest.java': '' },
    });
    const commit = repository.pullRequest(7, { files: { 'src/Cart.java': 'class Cart { int tax; }' } });
    for (const failed of [busy, FLAKE])
      expect(
        await last([change({ commit, failures: [{ ...failed, file: 'test/CartTest.java' }] })], {
          repository,
          ...knowing('licence server busy'),
        }),
      ).toMatch(/^failure/);
  });
});

describe('whole builds', () => {
  test('with no word that the build is complete, the gate waits and says why', async () => {
    expect(
      await gate([change({ part: 'a', failures: [FLAKE] }), change({ result: 'failed', tests: undefined })], {
        history,
      }),
    ).toEqual([
      expect.stringMatching(/^pending: Waiting: `shop\/PR-7` #1 may not be complete: no upload has `parts`/),
      expect.stringMatching(/^success: Excused/),
    ]);
  });

  test('in any order, it passes only with the last part, and never once a break has come', async () => {
    const kinds = fc.array(fc.constantFrom('green', 'flake', 'break', 'crash'), {
      minLength: 1,
      maxLength: 4,
    });
    const property = fc.asyncProperty(kinds, async (parts) => {
      const failures = { flake: [FLAKE], break: [BREAK], crash: [] };
      const results = parts.map((kind, part) =>
        change({ part: `${part}`, parts: parts.length, failures: failures[kind] }),
      );
      const expected = parts.map((_, index) => {
        if (parts.slice(0, index + 1).some((kind) => kind === 'break' || kind === 'crash')) return 'failure';
        return index === parts.length - 1 ? 'success' : 'pending';
      });
      expect((await gate(results, { history })).map((said) => said.split(':')[0])).toEqual(expected);
    });
    await fc.assert(property, { seed: 1, numRuns: 25 });
  });

  test.each([
    ['aborted', [change({ part: 'a' }), change({ result: 'aborted', tests: undefined })], 'was cut short'],
    [
      'aborted with a flake',
      [change({ part: 'a', parts: 1, failures: [FLAKE], is_cut_short: true })],
      'was cut short',
    ],
    [
      'red with green tests',
      [change({ part: 'a' }), change({ result: 'failed', tests: undefined })],
      'failed outside its tests',
    ],
  ])('a build that is %s never passes', async (_, results, why) => {
    expect(await last(results)).toBe(`failure: \`shop/PR-7\` #1 ${why}`);
  });

  test.each([
    "src/total.ts(3,1): error TS2304: Cannot find name 'x'.",
    '[INFO] checkout ........................................... SKIPPED',
    '!!!!!!!! stopping after 1 failures !!!!!!!!',
    '[ERROR] Failed to execute goal org.apache.maven.plugins:maven-checkstyle-plugin:3.3.1:check',
    'Build timed out (after 30 minutes). Marking the build as failed.',
  ])('a flake does not hide "%s"', async (line) => {
    const log = `FAILED total: the cart was not ready\n${line}\n`;
    expect(await last([change({ part: 'a', parts: 1, failures: [FLAKE], log })])).toMatch(
      /^failure.*(outside|cut short)/,
    );
  });

  test("a log that tells only of the flake is no obstacle, but another job's is", async () => {
    const log =
      'FAILED total: the cart was not ready\n[ERROR] Failed to execute goal org.apache.maven.plugins:maven-surefire-plugin:3.2.5:test\n';
    const withJobs = (...logs: string[]) => ({
      answers: {
        build_details: () => ({ changes: [], failed_children: logs.map(() => ({ job: 'job', number: 1 })) }),
        build_log: ({ child }) => ({ text: logs[child], first_line: 1 }),
      },
    });
    expect(await last([change({ failures: [FLAKE] })], withJobs(log))).toMatch(/^success/);
    expect(await last([change({ failures: [FLAKE] })], withJobs(log, 'upload refused'))).toMatch(/outside/);
  });

  test('a failure from before the gate was on is not forgotten', async () => {
    const before = [...history, change({ job: 'shop/slow', failures: [BREAK] })];
    expect(await last([change()], { history: before })).toMatch(/^failure.*has not judged/);
  });
});

describe('suites', () => {
  const main = [build(1, { flaky: [FLAKE], ran: ['total'] }), build(2, suites({ cart: 40, stock: 300 }))];
  const judged = (options: object, more: any[] = []) =>
    last([change(options)], { history: [...main, ...more] });

  test('a build of only the affected suites passes, with a flake too', async () => {
    expect(await judged(suites({ cart: 38 }))).toBe('success: 38 tests passed in `shop/PR-7` #1');
    expect(await judged(suites({ cart: 38 }, [FLAKE]))).toMatch(/^success/);
  });

  test('one that lost or skipped most of a suite does not, whatever main ran last', async () => {
    const lost = 'failure: `shop/PR-7` #1 lost most of a suite: 3 of its usual 40 tests ran';
    expect(await judged(suites({ cart: 3, stock: 300 }))).toBe(lost);
    expect(await judged(suites({ cart: 3 }, [], 37))).toBe(lost);
    expect(await judged(suites({ cart: 3 }), [build(3, suites({ stock: 300 }))])).toBe(lost);
  });

  test('shards that split a suite add up', async () => {
    const shard = (part: string, size: number) => {
      const { tests } = suites({ cart: size });
      tests.outcomes[0].passed = tests.outcomes[0].passed.map((name) => part + name);
      return change({ part, parts: 3, tests });
    };
    expect(await last([shard('a', 13), shard('b', 13), shard('c', 14)], { history: main })).toMatch(
      /^success/,
    );
  });

  test('where every change runs every suite, a flake that stopped the build is not excused', async () => {
    const others = [1, 2, 3, 4, 5].map((pr) => build(1, { pr, ...suites({ cart: 40, stock: 300 }) }));
    expect(await judged(suites({ cart: 40 }, [FLAKE]), others)).toMatch(/cut short: 1 suite did not run/);
  });
});

describe("a commit's jobs", () => {
  const slow = (options: object = {}, number = 1) => change({ job: 'shop/slow', ...options }, number);
  const states = async (results: any[], world = {}) =>
    (await gate(results, { history, ...world })).map((said) => said.split(':')[0]);

  test("one job's green does not cover another's red, but its own rebuild does", async () => {
    expect(await states([slow({ failures: [BREAK] }), change(), slow({}, 2)])).toEqual([
      'failure',
      'failure',
      'success',
    ]);
  });

  test('a rebuild that leaves the failed test out makes up for nothing', async () => {
    expect(await last([slow({ failures: [BREAK] }), slow({ skipped: ['tax'] }, 2)])).toMatch(
      /^failure.*left out 1 test/,
    );
  });

  test('a late result of an older build does not count', async () => {
    expect(await states([slow({ failures: [BREAK] }, 2), slow({}, 1)])).toEqual(['failure', 'failure']);
  });

  test('the jobs that built the commit before are waited for', async () => {
    const before = { commit: 'd'.repeat(40) };
    expect(
      (await gate([slow(before), change(before), change({}, 2), slow({}, 2)], { history })).slice(2),
    ).toEqual([
      'pending: Waiting: `shop/slow` has not reported on this commit',
      'success: 8 tests passed in 2 jobs',
    ]);
  });

  test('so are those that the project names', async () => {
    expect(await states([change(), slow()], { settings: { jobs: ['shop/PR-*', 'shop/slow'] } })).toEqual([
      'pending',
      'success',
    ]);
  });
});

test('a renamed project keeps its history', async () => {
  expect(await last([change({ project: 'new-shop', failures: [FLAKE] })])).toMatch(/^success/);
});

describe('quarantine', () => {
  const holding = (name: string, is_by_evidence: boolean) => ({
    answers: {
      quarantined_tests: () => ({
        tests: [{ class_name: 'shop.CartTest', name, is_by_evidence, expires: '2030-01-02T00:00:00.000Z' }],
      }),
    },
  });
  const again = (number: number, failed = FLAKE) =>
    change({ commit: `${number}`.repeat(40), failures: [failed] }, number);

  test("a person's covers any failure of that test, and no other", async () => {
    expect(await last([again(1, BREAK)], holding('tax', false))).toMatch(/^success.*until 2030-01-02/);
    expect(await last([again(1, BREAK)], holding('total', false))).toMatch(/^failure/);
  });

  test('one by evidence covers the flake twice running, but not a third time or a new failure', async () => {
    const states = async (world: object) =>
      (await gate([again(1), again(2), again(3)], { history, ...world })).map((said) => said.split(':')[0]);
    expect(await states({})).toEqual(['success', 'failure', 'failure']);
    expect(await states(holding('total', true))).toEqual(['success', 'success', 'failure']);
    expect(await last([again(1, failure('total', 'price is undefined'))], holding('total', true))).toMatch(
      /^failure/,
    );
  });
});

test.each([
  ['a flake', { failures: [FLAKE] }, true],
  ['an outage', { failures: [], log: 'write /tmp/x: no space left on device\n' }, true],
  ['a real break beside a flake', { failures: [FLAKE, BREAK] }, false],
  ['a compile error', { failures: [], log: "a.ts(3,1): error TS2304: Cannot find name 'x'.\n" }, false],
  ['a build that may still be running', { failures: [FLAKE], part: 'a' }, false],
])('whether %s is run again', async (_, options, isRerun) => {
  const answers = {
    project: () => ({ has_repository: false, services: {}, known_causes: [], allows_reruns: true }),
    rerun_once: () => ({ started: true }),
  };
  expect((await last([change(options)], { answers })).includes('Running again.')).toBe(isRerun);
});
