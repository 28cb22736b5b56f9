import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { alert } from '../support/alerts.ts';
import { TestRepository } from '../support/git.ts';
import { gitHubHosting } from '../support/github.ts';
import { kitAgent, recordsOf, SECRET, TestHub } from '../support/hub.ts';
import { testJira } from '../support/jira.ts';
import { tokenFor } from '../support/mcp.ts';

const TOKEN = 'token-for-tests';
const NOTE = 'the database was being moved';
const mine = (body: string) => kitAgent(body, { handles: ['test_result'] });
/** Its verdict is the failure's message. */
const MINE = mine(`const verdict = event.tests.failures[0]?.message;
  return verdict ? { title: 'It is ' + verdict, verdict } : { title: 'Green', all_clear: true };`);

let hub: TestHub, github: any, hosted: any, jira: any, repo: TestRepository;

beforeAll(async () => {
  repo = new TestRepository({ files: { 'src/cart.js': 'export const total = () => 0;\n' } });
  jira = await testJira();
  github = await gitHubHosting(repo, TOKEN);
  hosted = github.repository('acme/shop');
  hub = await TestHub.start(
    {
      connections: {
        ci: { type: 'jenkins', webhookSecret: SECRET },
        alerts: { type: 'prometheus', webhookSecret: SECRET },
        code: { type: 'github', url: github.url, token: TOKEN, webhookSecret: SECRET },
        tickets: { ...jira.connection, webhookSecret: SECRET },
      },
      projects: {
        shop: {
          repo: { url: repo.dir, forge: 'code', name: 'acme/shop' },
          jenkinsJobs: ['shop/**'],
          jiraProject: 'SHOP',
          incidentsTo: 'tickets',
          services: { cart: { alertLabels: { service: 'cart' } } },
        },
        bank: { jenkinsJobs: ['bank/**'] },
      },
      agents: { mine: { module: './mine.mjs' } },
      defaultRoutes: false,
      routes: [
        { on: 'test_result', agent: 'mine', when: { job: ['*/mine*', '*/both'] } },
        { on: 'test_result', agent: 'triage', when: { job: ['*/triage', '*/both'] } },
        { on: 'incident_analysis', agent: 'incident' },
      ],
    },
    { 'mine.mjs': MINE },
  );
});

let builds = 0;
const build = (query: Record<string, string>, message?: string) =>
  hub.send(
    `ci/junit?${new URLSearchParams({ build: `${++builds}`, ...query })}`,
    `<testsuite><testcase name="adds">${message ? `<failure message="${message}"/>` : ''}</testcase></testsuite>`,
  );

function openPull() {
  const commit = repo.pullRequest(hosted.pulls.length + 1, { message: `Change ${hosted.pulls.length}` });
  const pull = hosted.openPull({ commits: [commit] });
  const headers = { authorization: `Bearer ${SECRET}`, 'x-github-event': 'issue_comment' };
  return {
    lastComment: () => pull.comments.at(-1).body,
    build: (job: string, message?: string) => build({ job: `shop/${job}`, commit, pr: pull.number }, message),
    say: (user: string, text: string) =>
      hub.send('code', github.events.comment(hosted, pull, hosted.text(user, text)), headers),
  };
}

const caseOf = async ({ trace_id }: any, agent = 'mine') =>
  (await hub.api('GET', `/traces/${trace_id}/grades`)).cases.find((each: any) => each.agent === agent);
const mark = ({ trace_id }: any, body: object, token?: string) =>
  hub.api('POST', `/traces/${trace_id}/mark`, body, token);

test("a maintainer's mark counts and a stranger's does not, even after the comment has turned green", async () => {
  const pull = openPull();
  await pull.say('dana', '/signalbox wrong');
  expect(pull.lastComment()).toContain('no such answer here');
  await pull.say('dana', '/signalbox help');
  expect(pull.lastComment()).toMatch(/signalbox right.*signalbox wrong/s);

  const red = await pull.build('mine', 'odd');
  await pull.say('mallory', '/signalbox wrong');
  expect(await caseOf(red)).toMatchObject({ grade: 'unknown', grounds: [] });
  await pull.say('dana', '/signalbox right');
  await pull.build('mine');
  const command = await pull.say('dana', `/signalbox wrong ${NOTE}`);
  expect(await caseOf(red)).toMatchObject({
    grade: 'wrong',
    why: 'code:dana marked it wrong.',
    grounds: [{ grade: 'right' }, { evidence: { title: expect.stringContaining(NOTE) } }],
  });

  await hub.api('POST', `/traces/${command.trace_id}/erase`, {});
  expect(JSON.stringify([await caseOf(red), await hub.settled(red.trace_id)])).not.toContain(NOTE);
});

test('of several answers in a thread none is guessed, and one from elsewhere cannot be named', async () => {
  const [pull, elsewhere] = [openPull(), openPull()];
  const [both, second] = [await pull.build('both', 'odd'), await pull.build('mine-2', 'odd')];
  await pull.say('dana', '/signalbox right');
  expect(pull.lastComment()).toContain('/signalbox right triage`');
  expect(pull.lastComment()).toContain(`/signalbox right mine ${second.trace_id}`);

  await pull.say('dana', '/signalbox right Triage: thanks');
  await pull.say('dana', `/signalbox right mine ${second.trace_id}`);
  await elsewhere.say('dana', `/signalbox wrong mine ${both.trace_id}`);
  const cases = [await caseOf(both, 'triage'), await caseOf(second), await caseOf(both)];
  expect(cases.map(({ grade }) => grade)).toEqual(['right', 'right', 'unknown']);
  expect(await mark(both, { mark: 'right' })).toMatchObject({
    status: 400,
    error: expect.stringContaining('several'),
  });
});

test('a rerun scores a verdict, and a mark outweighs that until it is taken back', async () => {
  const pull = openPull();
  const red = await pull.build('mine', 'flaky');
  const green = await pull.build('mine');
  await expect
    .poll(() => caseOf(red))
    .toMatchObject({ grade: 'right', grounds: [{ evidence: { trace_id: green.trace_id } }] });
  expect(await mark(red, { mark: 'wrong' })).toMatchObject({ grade: 'wrong' });
  expect(await mark(red, { mark: 'none' })).toMatchObject({
    grade: 'right',
    why: expect.stringContaining('same code'),
  });
});

test("a rollback that ends an alert scores the incident's verdict, which its ticket can overrule", async () => {
  const start = Date.now();
  const ago = (minutes: number) => new Date(start - minutes * 60_000).toISOString();
  const [v1] = repo.commits;
  const v2 = repo.commit({ message: 'Cache the latency', files: { 'config.yaml': 'cache: 1' } });
  const deploy = (version: string, commit: string, minutes: number) =>
    hub.send('ci/deployment', {
      service: 'cart',
      environment: 'production',
      commit,
      version,
      time: ago(minutes),
    });
  const notify = (status: string) =>
    hub.send(
      'alerts',
      alert('HighLatency', { status, labels: { service: 'cart' }, startsAt: ago(60), endsAt: ago(45) }),
    );

  await deploy('v1', v1, 1000);
  await deploy('v2', v2, 63);
  const firing = await notify('firing');
  await deploy('v1', v1, 50);
  const resolved = await notify('resolved');
  await expect
    .poll(() => caseOf(firing, 'incident'))
    .toMatchObject({ grade: 'right', grounds: [{ evidence: { trace_id: resolved.trace_id } }] });

  const comment = { id: '1', body: '/signalbox wrong', author: { name: 'alex' } };
  await hub.send('tickets', {
    webhookEvent: 'comment_created',
    issue: { key: jira.site.issues[0].key },
    comment,
  });
  expect(await caseOf(firing, 'incident')).toMatchObject({ grade: 'wrong' });
});

test("figures, cases and marks keep to a token's projects and role", async () => {
  const secret = await build({ job: 'bank/mine' }, 'id 4711 of many');
  const [developer, viewer] = [
    await tokenFor(hub, 'dev', 'developer', 'shop'),
    await tokenFor(hub, 'eye', 'viewer', 'bank'),
  ];
  expect(await mark(secret, { mark: 'wrong' }, developer)).toMatchObject({ status: 404 });
  expect(await mark(secret, { mark: 'wrong' }, viewer)).toMatchObject({ status: 403 });
  for (const path of [
    '/accuracy',
    '/accuracy/cases',
    '/accuracy?project=bank',
    '/accuracy/cases?project=bank',
  ])
    expect(JSON.stringify(await hub.api('GET', path, undefined, developer))).not.toContain('bank');
  expect((await hub.api('GET', '/accuracy', undefined, viewer)).figures).toEqual([
    { agent: 'mine', verdict: 'other', project: 'bank', right: 0, wrong: 0, unknown: 1 },
  ]);
});

test('the wrong answers are a regression suite', async () => {
  const red = await build({ job: 'bank/mine' }, 'odd');
  const replay = (...args: string[]) => hub.cli('trace', 'replay', '--wrong', '--project', 'bank', ...args);
  expect((await hub.cli('trace', 'mark', red.trace_id, 'wrong', '--note', NOTE)).stdout).toContain(NOTE);

  writeFileSync(join(hub.dir, 'reworded.mjs'), mine("return { title: 'Strange', verdict: 'odd' };"));
  writeFileSync(join(hub.dir, 'mended.mjs'), mine("return { title: 'Even', verdict: 'even' };"));
  const [reworded, mended, misspelt] = await Promise.all([
    replay('--module', 'reworded.mjs'),
    replay('--module', 'mended.mjs', '--json'),
    replay('--agent', 'mien'),
  ]);
  expect(reworded).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('1 wrong answer: 1 given again'),
  });
  expect(mended).toMatchObject({
    status: 0,
    json: { cases: [{ trace_id: red.trace_id, result: 'changed' }] },
  });
  expect(misspelt).toMatchObject({ status: 1, stderr: expect.stringContaining('no answer by mien') });
});

test('marks are encrypted, outlast the index and go with their trace; a new index finds a revert', async () => {
  const main = { job: 'shop/triage', branch: 'main' };
  await build({ ...main, commit: repo.git('rev-parse', 'main') });
  const culprit = repo.commit({ files: { 'src/cart.js': 'broken' } });
  const blamed = await build({ ...main, commit: culprit }, 'expected 1');
  repo.git('revert', '--no-edit', culprit);
  const reverted = await build({ ...main, commit: repo.git('rev-parse', 'main') });

  const bank = async () => (await hub.api('GET', '/accuracy/cases?project=bank')).cases;
  const before = await bank();
  await hub.stop();
  const data = join(hub.dir, 'data');
  for (const each of readdirSync(data, { recursive: true, withFileTypes: true }).filter((each) =>
    each.isFile(),
  ))
    expect(readFileSync(join(each.parentPath, each.name), 'latin1'), each.name).not.toContain(NOTE);
  for (const name of readdirSync(data).filter((name) => name.startsWith('index.db')))
    rmSync(join(data, name));
  await hub.start();
  expect(await bank()).toEqual(before);
  await expect
    .poll(() => caseOf(blamed, 'triage'))
    .toMatchObject({
      verdict: 'new',
      grade: 'right',
      grounds: [{ evidence: { trace_id: reverted.trace_id } }],
    });

  const metrics = async () =>
    (await fetch(`${hub.url}/metrics`, { headers: { authorization: `Bearer ${hub.token}` } })).text();
  const series = 'signalbox_answers{agent="mine",verdict="odd",project="bank",grade="wrong"}';
  expect(await metrics()).toContain(`${series} 1`);
  expect((await hub.cli('accuracy', 'show', '--project', 'bank')).stdout).toMatch(
    /mine +odd +0 +1 +0 +0% of 1/,
  );

  await hub.api('POST', `/traces/${before[0].trace_id}/erase`, {});
  expect(await bank()).toEqual(before.slice(1));
  expect(await metrics()).not.toContain(series);
  expect(recordsOf(await hub.settled(before[0].trace_id), 'grade')).toEqual([]);
  expect(await mark(before[0], { mark: 'right' })).toMatchObject({ status: 404 });
});
