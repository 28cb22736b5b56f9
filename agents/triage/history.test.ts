import { describe, expect, test } from 'vitest';
import { TestRepository } from '../../test/support/git.ts';
import { build, failure, triage } from '../../test/support/triage.ts';

const total = failure('total');
const red = (number, options = {}) => build(number, { failures: [total], ...options });
const commit = 'c'.repeat(40);
const ours = red(1, { pr: 7, commit });
const judge = async (event, history, world = {}) => {
  const { verdict, findings } = await triage(event, { history, ...world });
  return `${verdict}: ${findings[0]?.message}`;
};
const flakeIn = (pr, failed = total) => {
  const options = { pr, commit: String(pr).repeat(40) };
  return [build(1, { ...options, failures: [failed] }), build(2, options)];
};

describe('flakiness', () => {
  test('is learnt from other pull requests, each counted once', async () => {
    expect(await judge(ours, [build(1), ...flakeIn(1), ...flakeIn(2), ...flakeIn(3)])).toBe(
      'flaky: The same failure came and went in 3 other changes.',
    );
    const again = { pr: 1, commit: 'd'.repeat(40) };
    expect(await judge(ours, [build(1), ...flakeIn(1), red(3, again), build(4, again)])).toMatch(/^unknown/);
  });

  test.each([
    ['skipped', { skipped: ['total'] }],
    ['absent', { ran: ['tax'] }],
  ])('is never shown by a green build in which the test is %s', async (_how, without) => {
    expect(
      await judge(red(3, { commit }), [red(1, { commit }), build(2, { commit, ...without })]),
    ).not.toMatch(/^flaky/);
    const main = [build(1), red(2), build(3, without), red(4), build(5, without)];
    expect(await judge(red(6), main)).toBe('already_broken: Failing since build 2.');
  });

  test('is shown by a pass on the same code, though another test stays broken', async () => {
    const history = [build(1, { commit, failures: [failure('tax', 'no tax')] })];
    expect(await judge(red(2, { commit }), history)).toBe('flaky: The same commit passed in build 1.');
  });

  test.each([
    [
      'on another platform',
      [build(1, { commit, part: 'linux' }), build(2, { commit, part: 'linux' })],
      { part: 'mac' },
    ],
    [
      'in another local merge',
      [build(1, { commit, merge_commit: 'd'.repeat(40) })],
      { merge_commit: 'e'.repeat(40) },
    ],
    ['in a fork', [build(1, { commit, from_fork: true })], {}],
  ])('is not shown by a pass %s', async (_where, history, options) => {
    expect(await judge(red(2, { commit, ...options }), history)).not.toMatch(/^flaky/);
  });

  test("is not shown by the pull request's own earlier commits", async () => {
    const history = [build(1), ...flakeIn(7), build(3, { pr: 7, flaky: [total] })];
    expect(await judge(red(4, { pr: 7 }), history)).toMatch(/^new/);
  });

  test('does not excuse other values than it has always had, unless those vary', async () => {
    const flakes = (...messages) =>
      messages.flatMap((message, n) => flakeIn(n + 1, failure('total', message)));
    const event = build(1, { pr: 7, failures: [failure('total', 'status 404 after 31 ms')] });
    expect(await judge(event, flakes('status 503 after 12 ms', 'status 503 after 9 ms'))).toMatch(/^unknown/);
    expect(await judge(event, flakes('status 404 after 12 ms', 'status 404 after 9 ms'))).toMatch(/^flaky/);
    expect(await judge(event, flakes('status 503 after 12 ms', 'status 502 after 9 ms'))).toMatch(/^flaky/);
  });
});

describe('a red target', () => {
  test("stays red while its builds run only another package's tests", async () => {
    expect(await judge(ours, [build(1), red(2), build(3, { ran: ['tax'] })])).toBe(
      'already_broken: `main` has the same failure (build 2).',
    );
  });

  test('is neither red nor green after a build that does not list its tests', async () => {
    expect(await judge(ours, [red(1), build(2, { ran: 'unlisted' })])).toMatch(/^unknown/);
  });

  test('is not made red again by a rebuild of an old commit', async () => {
    expect(await judge(ours, [red(1, { commit }), build(2), red(3, { commit })])).not.toMatch(/^already/);
  });
});

describe('with a repository', () => {
  const repository = new TestRepository(
    { files: { 'src/price.js': '1', 'README.md': '' } },
    { files: { 'src/price.js': '2' } },
    { files: { 'src/price.js': '3' } },
  );
  const [green, broken, fixed] = repository.commits;
  const main = [build(1, { commit: green }), red(2, { commit: broken }), build(3, { commit: fixed })];
  const branchFrom = (base, file) => {
    repository.git('checkout', '-q', '--detach', base);
    return red(1, { pr: 7, commit: repository.commit({ files: { [file]: 'changed' } }) });
  };

  test('a branch from a red target that is since fixed is told to rebase', async () => {
    expect(await judge(branchFrom(broken, 'src/user.js'), main, { repository })).toMatch(
      /^already_broken: .*\(build 2\)\. It is fixed on `main` \(build 3\): rebase\.$/,
    );
  });

  test('also when the base lies far back', async () => {
    const since = Array.from({ length: 700 }, (_, n) => build(n + 4));
    expect(await judge(branchFrom(broken, 'src/user.js'), [...main, ...since], { repository })).toMatch(
      /rebase/,
    );
  });

  test('a branch that has the fix and breaks the test again is blamed', async () => {
    const history = [red(1, { commit: green }), ...main.slice(1)];
    expect(await judge(branchFrom(fixed, 'src/user.js'), history, { repository })).toMatch(/^new/);
  });

  test('a change is not blamed for what its untested base may have broken', async () => {
    expect(await judge(branchFrom(broken, 'src/user.js'), main.slice(0, 1), { repository })).toMatch(
      /^unknown: .*no build has tested/,
    );
  });

  test('a change to documentation is not blamed', async () => {
    expect(await judge(branchFrom(green, 'README.md'), main.slice(0, 1), { repository })).toMatch(
      /^unknown: .*only to documentation/,
    );
  });
});

test('whether a test uses the change decides a first failure, and a flake with new values', async () => {
  const repository = new TestRepository({
    files: {
      'test/checkout.test.js': "import { cart } from '../src/cart.js';\ncart();\n",
      'src/cart.js': "import { round } from './round.js';\nexport const cart = () => round();\n",
      'src/round.js': 'export const round = () => 1;\n',
      'src/login.js': 'export const login = () => 1;\n',
    },
  });
  const main = [build(1, { commit: repository.commits[0] })];
  const failures = [failure('total', 'wrong', { details: 'at /ws/test/checkout.test.js:2:1' })];
  const changing = (pr, file) => ({
    pr,
    failures,
    commit: repository.pullRequest(pr, { files: { [file]: '2' } }),
  });
  const aside = changing(1, 'src/login.js');

  expect(await judge(build(1, aside), main, { repository })).toMatch(/^unknown: .*does not seem to use/);
  expect(await judge(build(2, aside), [...main, build(1, aside)], { repository })).toMatch(/^new/);
  for (const change of [changing(2, 'src/round.js'), changing(3, 'package.json')])
    expect(await judge(build(1, change), main, { repository })).toMatch(/^new/);

  const got = (value) => ({ ...failures[0], message: `got ${value}` });
  const flakes = [...main, ...flakeIn(8, got(98)), ...flakeIn(9, got(99))];
  const inside = changing(4, 'src/round.js');
  const verdictOn = (change, value) =>
    judge(build(1, { ...change, failures: [got(value)] }), flakes, { repository });
  expect(await verdictOn(inside, 0)).toMatch(/^unknown/);
  expect(await verdictOn(inside, 99)).toMatch(/^flaky/);
  expect(await verdictOn(aside, 0)).toMatch(/^flaky/);
});

describe('a build of several uploads', () => {
  const shard = (number, part, options = {}) =>
    build(number, { pr: 7, commit, part, ran: [part], total: part === 'tax' ? 267 : 33, ...options });
  const before = [shard(1, 'tax'), shard(1, 'total', { failures: [total] })];

  test('is not green until the tests that failed have passed', async () => {
    const first = await triage(shard(2, 'tax'), { history: before });
    expect(first).toMatchObject({
      title: 'Not green yet: 1 test that failed in build 1 has not run',
      verdict: 'unknown',
      provisional: true,
    });
    expect(first.all_clear).toBeUndefined();
    expect(await triage(shard(2, 'total'), { history: [...before, shard(2, 'tax')] })).toMatchObject({
      title: '300 tests passed',
      all_clear: true,
    });
  });

  test('is not green while a declared part is missing, and is once complete, whatever has not run', async () => {
    expect((await triage(shard(1, 'tax', { parts: 2 }))).title).toBe(
      'Not green yet: only 1 of 2 parts has reported',
    );
    expect(await triage(shard(2, 'tax', { parts: 1 }), { history: before })).toMatchObject({
      verdict: 'passed',
      summary: '1 test that failed in build 1 has not run.',
    });
  });

  test("has the whole build's counts, in which the CI system's own report is not added again", async () => {
    const [green, failed] = before;
    expect((await triage(failed, { history: [green] })).summary).toMatch(/^1 of 300 tests failed/);
    expect((await triage(green, { history: [failed] })).title).toMatch(/failed: 1 of 300 tests$/);
    const final = build(1, { pr: 7, commit, total: 300 });
    expect((await triage(final, { history: [green, shard(1, 'total')] })).title).toBe('300 tests passed');
  });
});
