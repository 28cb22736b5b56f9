import { expect, test } from 'vitest';
import { forStrangers } from '../../hub/policy/access/audience.ts';
import { Refused } from '../../schemas/errors.ts';
import { Report } from '../../schemas/report.ts';
import { brokenShop, RIGHT } from '../../test/support/changes.ts';
import { seeded } from '../../test/support/chaos/random.ts';
import { runWith } from '../../test/support/runs.ts';
import { repositoryAnswers, toolHub } from '../../test/support/tool-hub.ts';
import prove from './index.ts';

const CLAIM = Report.parse({
  title: 'Likely this change',
  verdict: 'new',
  findings: [{ message: 'It passed before.' }, { message: 'Flaky: `signs`.' }],
});
const ending = (hasPassed: boolean) => (hasPassed ? 'passed' : 'failed');

/** The repository is real, and its second commit is the culprit. The tests' result is scripted here, and real in test/real. */
function shop(moreCommits = 0) {
  const repo = brokenShop();
  for (let n = 0; n < moreCommits; n++) repo.commit({ files: { 'notes.txt': `${n}` } });
  const [good, culprit] = repo.commits;
  const commit = repo.commits.at(-1);
  const known = new Map();
  const remembered = (tool: string, answer: any) => (args: object) => {
    const key = tool + JSON.stringify(args);
    return known.get(key) ?? known.set(key, answer(args)).get(key);
  };
  const reads = Object.entries(repositoryAnswers(repo.hub, commit)).map(([tool, answer]) => [
    tool,
    remembered(tool, answer),
  ]);
  async function run(run_command: (args: any) => any, event = {}) {
    const refs = { commit, pull_request: { number: 1, base_commit: good } };
    const build: any = {
      type: 'test_result',
      result: 'failed',
      refs,
      tests: runWith({ adds: 'failed' }).tests,
      ...event,
    };
    const claim_to_prove = () => ({ report: CLAIM, most_runs: 30 });
    return Report.parse(
      await prove.run(build, toolHub({ ...Object.fromEntries(reads), claim_to_prove, run_command })),
    );
  }
  const isSound = ({ rev, patch }) => rev === good || patch.includes(`+  const discount = ${RIGHT}`);
  return { good, culprit, run, isSound };
}

test('another test that always fails neither hides the culprit nor is laid at its door', async () => {
  const { culprit, run, isSound } = shop();
  const report = await run((args) => runWith({ adds: ending(isSound(args)), signs: 'failed' }));
  expect(report).toMatchObject({
    verdict: 'proved',
    suspects: [{ commit: culprit }],
    reruns: [{ name: 'adds', showed: 'broken' }],
    findings: [{ message: expect.stringContaining('breaks `shop.adds`.') }, { message: 'Flaky: `signs`.' }],
  });
});

test('the workings have every run, and keep those with hunks undone apart', async () => {
  const { good, culprit, run, isSound } = shop();
  const asked: any[] = [];
  const report = await run((args) => {
    asked.push([args.rev, isSound(args) ? 'pass' : 'fail', !!args.patch]);
    return runWith({ adds: ending(isSound(args)) });
  });
  const { searched, commits = [], runs = [] } = report.workings?.proof ?? {};
  expect(runs.map(({ commit, outcome, undone }) => [commit, outcome, !!undone])).toEqual(asked);
  expect([searched, ...commits]).toMatchObject([
    2,
    { place: 0 },
    { commit: culprit, place: 1 },
    { commit: good },
  ]);
  expect(forStrangers(report).workings).toBeUndefined();
});

test('chance proves at most one build in a hundred', async () => {
  const { run } = shop();
  const random = seeded(1);
  const verdicts: unknown[] = [];
  for (let trial = 0; trial < 200; trial++)
    verdicts.push((await run(() => runWith({ adds: ending(random.chance(0.5)) }))).verdict);
  expect(verdicts.filter((verdict) => verdict === 'proved').length).toBeLessThanOrEqual(2);
  expect(verdicts.filter((verdict) => verdict === 'flaky').length).toBeGreaterThan(150);
});

test.each([
  ['the failing tests did not run', runWith({ signs: 'passed' })],
  ['the failing tests did not run', runWith({ adds: 'skipped' })],
  ['could not be installed', { exit_code: 1, output: '', install_failed: true }],
  ['time limit', { exit_code: null, output: '', stopped: 'time' }],
])('a parent that cannot be tested proves nothing, and the claim stands: %s', async (why, atParent) => {
  const { good, run } = shop();
  const report = await run(({ rev }) => (rev === good ? atParent : runWith({ adds: 'failed' })));
  expect(report).toMatchObject({ title: CLAIM.title, verdict: 'unproved' });
  expect(report.findings.at(-1)?.message).toContain(why);
  const skipped = { commit: good, outcome: 'skip', why: expect.stringContaining(why) };
  expect(report.workings?.proof?.runs).toContainEqual(skipped);
});

test('a test that hangs costs three time limits, and not the whole budget', async () => {
  const { good, run } = shop(20);
  const report = await run(({ rev }) =>
    rev === good ? runWith({ adds: 'passed' }) : { exit_code: null, output: '', stopped: 'time' },
  );
  expect(report).toMatchObject({ title: CLAIM.title, verdict: 'unproved' });
  expect(report.findings.at(-1)?.message).toContain('time limit');
  expect(report.workings?.proof?.runs.filter(({ outcome }) => outcome === 'skip')).toHaveLength(3);
});

test.each([
  ['outside them', { tests: undefined, log: 'lint: 1 error' }],
  ['merged with its target', { merge_commit: 'abc1234' }],
])('tests that pass do not clear a build that ran something else: %s', async (why, event) => {
  const report = await shop().run(() => runWith({ adds: 'passed' }), event);
  expect(report).toMatchObject({ title: CLAIM.title, verdict: 'unproved' });
  expect(report.findings.at(-1)?.message).toContain(why);
});

test('with no results test by test, it speaks only of the test command', async () => {
  const { run, isSound } = shop();
  const report = await run((args) => ({ exit_code: Number(!isSound(args)), output: '' }));
  expect(report).toMatchObject({ verdict: 'proved', reruns: [] });
  expect(report.findings[0]?.message).toContain('breaks the test command');
});

test('strangers learn that there was no sandbox, and not what refused', async () => {
  const report = await shop().run(() => Promise.reject(new Refused('db.internal has no bubblewrap')));
  expect(JSON.stringify(report)).toContain('db.internal');
  expect(JSON.stringify(forStrangers(report))).toMatch(/^(?!.*db\.internal).*no working sandbox/);
});
