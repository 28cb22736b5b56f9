import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { TestRepository } from '../support/git.ts';
import { recordsOf, SECRET, TestHub } from '../support/hub.ts';
import { checkout, notification, startJenkins } from '../support/jenkins.ts';

const cart = (sum: string) => `def total(items):\n    return ${sum}\n`;
const junit = (body = '') =>
  `<testsuite><testcase classname="tests.test_cart" name="test_total">${body}</testcase></testsuite>`;
const FAILURE = `<failure message="KeyError: 'cost'">Traceback (most recent call last):
  File "/ws/shop/tests/test_cart.py", line 1, in test_total
  File "/ws/shop/shop/cart.py", line 2, in total
KeyError: 'cost'</failure>`;

let hub: TestHub;
let jenkins: Awaited<ReturnType<typeof startJenkins>>;
let repository: TestRepository;

const reportOf = (trace: any) => recordsOf(trace, 'report')[0].report;
const upload = (job: string, build: number, commit: string, body: string) =>
  hub.send(`ci/junit?job=${job}&build=${build}&branch=main&commit=${commit}`, body);

beforeAll(async () => {
  repository = new TestRepository(
    { files: { 'shop/cart.py': cart("sum(i['price'] for i in items)"), 'tests/test_cart.py': 'pass\n' } },
    { files: { 'shop/cart.py': cart("sum(i['cost'] for i in items)") }, message: 'Use the cost' },
    { files: { 'README.md': 'A shop\n' } },
  );
  jenkins = await startJenkins();
  hub = await TestHub.start({
    connections: { ci: { type: 'jenkins', webhookSecret: SECRET, ...jenkins.settings } },
    projects: {
      shop: {
        repo: { url: repository.dir },
        jenkinsJobs: ['shop/**'],
        knownCauses: [
          { contains: 'licence server busy', verdict: 'infrastructure', advice: 'Try again at night.' },
        ],
      },
    },
  });
});

test('a regression is traced to its commit, said once for its build, and replays the same', async () => {
  const [green, culprit, head] = repository.commits;
  jenkins.addBuild('shop/main', 1, { result: 'SUCCESS', actions: [checkout(repository.dir, green)] });
  const build = jenkins.addBuild('shop/main', 2, { actions: [checkout(repository.dir, head)] });
  await upload('shop/main', 1, green, junit());
  const trace = await upload('shop/main', 2, head, junit(FAILURE));
  await hub.send('ci', notification('shop/main', 2));

  expect(reportOf(trace)).toMatchObject({
    verdict: 'new',
    findings: [{ file: 'shop/cart.py', line: 2 }],
    suspects: [{ commit: culprit }],
    suggestions: [{ type: 'diff_patch', file: 'shop/cart.py' }],
  });
  expect(build.description).toContain('Likely this change');
  expect(build.description).not.toContain('Cause unknown');
  expect((await hub.cli('trace', 'replay', trace.trace_id, '--json')).json).toMatchObject({
    identical: true,
  });
});

test('a test that passed on the same commit is flaky', async () => {
  const [commit] = repository.commits;
  for (const number of [1, 2]) jenkins.addBuild('shop/nightly', number);
  await upload('shop/nightly', 1, commit, junit());
  expect(reportOf(await upload('shop/nightly', 2, commit, junit(FAILURE))).verdict).toBe('flaky');
});

test("with no failed test, the console log is read against the project's known causes", async () => {
  jenkins.addBuild('shop/synth', 1, { log: '+ synth\nlicence server busy\nFinished: FAILURE\n' });
  const report = reportOf(await hub.send('ci', notification('shop/synth', 1)));
  expect(report.verdict).toBe('infrastructure');
  expect(report.evidence).toMatchObject([
    { items: ['Try again at night.'] },
    { code: 'licence server busy' },
  ]);
});

test('a build of no project still gets its failures named', async () => {
  const report = reportOf(await hub.send('ci/junit?job=elsewhere&build=1', junit(FAILURE)));
  expect(report).toMatchObject({ verdict: 'unknown', title: 'Cause unknown: `test_cart.test_total` failed' });
  expect(report.evidence[0].code).toContain("KeyError: 'cost'");
});

test("no trace quotes another's failure, and an erased build is no longer evidence", async () => {
  const [green, culprit, head] = repository.commits;
  const saying = (word: string) => junit(`<failure message="no row for ${word}"/>`);
  for (const number of [1, 2, 3]) jenkins.addBuild('shop/erased', number);
  const first = await upload('shop/erased', 1, green, saying('marmalade'));
  const second = await upload('shop/erased', 2, culprit, saying('porridge'));
  expect(recordsOf(second, 'call').map(({ tool }) => tool)).toContain('test_history');
  expect(JSON.stringify(second)).not.toContain('marmalade');
  expect(reportOf(second).findings[0].message).toContain('Build 1 failed here too');

  for (const { trace_id } of [first, second]) await hub.api('POST', `/traces/${trace_id}/erase`, {});
  expect(reportOf(await upload('shop/erased', 3, head, saying('porridge'))).verdict).toBe('unknown');
});

test("a rebuild's green shard leaves it open until the failed test has passed, in a rebuilt index too", async () => {
  const [commit] = repository.commits;
  for (const number of [1, 2]) jenkins.addBuild('shop/shards', number, { result: null, building: true });
  const fast = '<testsuite><testcase classname="tests.test_tax" name="test_rate"/></testsuite>';
  await upload('shop/shards', 1, commit, junit(FAILURE));
  await hub.stop();
  for (const file of ['index.db', 'index.db-wal']) rmSync(join(hub.dir, 'data', file), { force: true });
  await hub.start();

  const waiting = await upload('shop/shards', 2, commit, fast);
  expect(reportOf(waiting).title).toBe('Not green yet: 1 test that failed in build 1 has not run');
  expect(JSON.stringify(recordsOf(waiting, 'event'))).not.toContain('test_rate');
  expect(reportOf(await upload('shop/shards', 2, commit, junit())).title).toBe('2 tests passed');
});
