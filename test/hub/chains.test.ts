import { beforeAll, expect, test } from 'vitest';
import { startGitHub } from '../../cli/demo/stand-ins/github.ts';
import { alert } from '../support/alerts.ts';
import { TestRepository } from '../support/git.ts';
import { kitAgent, SECRET, TestHub } from '../support/hub.ts';
import { testJira } from '../support/jira.ts';
import { cleanUp } from '../support/scratch.ts';

const SUSPICIOUS = kitAgent(
  "return { title: 'Look', suspects: (event.alerts[0].annotations.suspects?.split(' ') ?? []).map((commit) => ({ commit, reasons: [] })) };",
);
const JUNIT = '<testsuite name="s"><testcase name="t"/></testsuite>';

let hub: TestHub;
let repo: TestRepository;
let github: Awaited<ReturnType<typeof startGitHub>>;
let jira: Awaited<ReturnType<typeof testJira>>;
/** Trace ids by their part in the story, and the story's commits. */
const ids: Record<string, string> = {};
const commits: Record<string, string> = {};

beforeAll(async () => {
  repo = new TestRepository({ message: 'Begin' });
  jira = await testJira();
  github = await startGitHub({ token: 'token', repositories: { 'acme/shop': {}, 'acme/site': {} } });
  cleanUp(github.close);
  const receiving = (type: string) => ({ type, webhookSecret: SECRET });
  hub = await TestHub.start(
    {
      connections: {
        ci: receiving('jenkins'),
        tickets: receiving('jira'),
        code: receiving('github'),
        alerts: receiving('prometheus'),
      },
      projects: {
        shop: {
          repo: { url: repo.dir, name: 'acme/shop' },
          jenkinsJobs: ['shop/**'],
          jiraProject: 'SHOP',
          alertLabels: { team: 'shop' },
        },
        site: { jenkinsJobs: ['site/**'] },
      },
      agents: { mine: { module: './mine.mjs' } },
      defaultRoutes: false,
      routes: [{ on: 'incident_analysis', agent: 'mine', reply: [], limits: false }],
    },
    { 'mine.mjs': SUSPICIOUS },
  );
});

const send = async (...args: Parameters<TestHub['send']>): Promise<string> =>
  (await hub.send(...args)).trace_id;
const build = (job: string, number: number, commit: string, more = '') =>
  send(`ci/junit?job=${job}&build=${number}&commit=${commit}${more}`, JUNIT);
const deploy = (commit: string) => send('ci/deployment', { repository: 'acme/shop', commit });
const shopAlert = (name: string, suspects?: string, status = 'firing') =>
  send(
    'alerts',
    alert(name, { status, labels: { team: 'shop' }, annotations: suspects ? { suspects } : {} }),
  );

function openPull(title: string, head: string) {
  const repository = github.repository('acme/shop');
  const pull = repository.openPull({ title, commits: [head], baseCommit: repo.git('rev-parse', 'main') });
  return send('code', github.events.pullRequest(repository, pull, 'opened'), {
    authorization: `Bearer ${SECRET}`,
    'x-github-event': 'pull_request',
  });
}

beforeAll(async () => {
  ids.earlierDeployment = await deploy(repo.commits[0]);
  ids.ticket = await send('tickets', jira.site.createdWebhook(jira.site.addIssue()));
  commits.head = repo.pullRequest(1, { message: 'Cache prices' });
  ids.pull = await openPull('SHOP-1 Cache prices as UTF-8', commits.head);
  ids.pullBuild = await build('shop/PR-1', 1, commits.head, '&pr=1');
  ids.otherPull = await openPull('Save files as UTF-8', repo.pullRequest(2, { message: 'Save as UTF-8' }));
  ids.otherProject = await build('site/PR-1', 1, 'f'.repeat(40), '&pr=1');

  commits.squashed = repo.commit({ message: 'Cache prices (#1)' });
  ids.mainBuild = await build('shop/main', 7, commits.squashed);
  ids.deployment = await deploy(repo.commit({ message: 'Reword the footer' }));
  ids.alert = await shopAlert('Slow', commits.squashed);
  ids.otherAlert = await shopAlert('DiskFull');

  commits.fix = repo.commit({ message: `Expire the cache\n\n[MCP:${ids.alert}]` });
  ids.fix = await build('shop/main', 8, commits.fix);
  ids.resolved = await shopAlert('Slow', undefined, 'resolved');
});

const nameOf = (id: string) => Object.keys(ids).find((name) => ids[name] === id);
const chain = (q: string, more = '', token?: string) =>
  hub.api('GET', `/chain?q=${encodeURIComponent(q)}${more}`, undefined, token);
const namesIn = ({ traces }: any) => traces.map(({ trace_id }: any) => nameOf(trace_id));
const STORY = ['ticket', 'pull', 'pullBuild', 'mainBuild', 'deployment', 'alert', 'fix', 'resolved'];

test('a ticket leads to its whole story in order, and each link says why it holds', async () => {
  const { json } = await hub.cli('trace', 'chain', 'SHOP-1', '--json');
  const squashed = commits.squashed.slice(0, 7);

  expect(namesIn(json)).toEqual(STORY);
  expect(json.links.map(({ from, to, why }: any) => `${nameOf(from)} > ${nameOf(to)}: ${why}`)).toEqual(
    expect.arrayContaining([
      "ticket > pull: a pull request's title or a branch names SHOP-1",
      'pull > pullBuild: both belong to pull request #1',
      `pull > mainBuild: the message of commit ${squashed} names pull request #1`,
      `mainBuild > deployment: the deployment contains commit ${squashed}`,
      `pull > alert: a report suspects commit ${squashed}, whose message names pull request #1`,
      `alert > fix: the message of commit ${commits.fix.slice(0, 7)} is tagged [MCP:${ids.alert}]`,
      'alert > resolved: the same alert fired and was resolved',
    ]),
  );
  expect((await hub.cli('trace', 'chain', 'SHOP-1')).stdout).toContain('↳ 2: both belong to pull request #1');
});

test('the same story is found from its alert, its fix, a commit, a build and a pull request', async () => {
  for (const start of [ids.alert, ids.fix, commits.head.slice(0, 9), 'shop/main#7', '#1'])
    expect(namesIn(await chain(start, '&project=shop')), start).toEqual(STORY);
});

test('a deployment leads to what it brought', async () => {
  expect(namesIn(await chain(ids.deployment))).toEqual(STORY);
});

test('a pull request number that two projects have needs its project, and an unknown start is said to be', async () => {
  expect(await chain('1')).toEqual({ status: 400, error: expect.stringContaining('shop and site') });
  expect(await chain('SHOP-99')).toMatchObject({ status: 404 });
});

test("a token for one project finds nothing of another's", async () => {
  const { token } = await hub.api('POST', '/tokens', { name: 'site', role: 'auditor', projects: ['site'] });
  expect(namesIn(await chain('1', '', token))).toEqual(['otherProject']);
  expect(namesIn(await hub.api('GET', '/traces?q=1', undefined, token))).toEqual(['otherProject']);
  expect(await chain(ids.ticket, '', token)).toMatchObject({ status: 404 });
  for (const action of ['export', 'replay'])
    expect(await hub.api('POST', `/traces/${ids.alert}/${action}`, {}, token)).toMatchObject({ status: 404 });
  expect(await hub.api('POST', '/audit/verify', {}, token)).toMatchObject({ status: 403 });
  expect(await hub.api('POST', `/traces/${ids.otherProject}/erase`, {}, token)).toMatchObject({
    status: 403,
  });

  const lines = await fetch(`${hub.url}/api/audit/records?since=1d`, {
    headers: { authorization: `Bearer ${token}` },
  });
  expect(new Set((await lines.text()).match(/(?<="trace_id":")\w+/g))).toEqual(new Set([ids.otherProject]));
});

test('the list finds traces by reference, and by outcome', async () => {
  const list = async (query: string) => namesIn(await hub.api('GET', `/traces?${query}`));
  expect(await list('q=shop-1')).toEqual(['pull', 'ticket']);
  expect(await list(`q=${commits.squashed}`)).toEqual(['alert', 'mainBuild']);
  expect(await list(`q=${ids.fix}`)).toEqual(['fix']);
  expect(await list('q=1&project=shop&type=test_result')).toEqual(['pullBuild']);
  expect(await list('outcome=reported&limit=2')).toEqual(['resolved', 'otherAlert']);
  expect((await hub.cli('trace', 'list', 'shop/main#8')).stdout).toContain(ids.fix);
});

test('a suspect in the middle of a pull request leads to that pull request, and to its deployment', async () => {
  const head = repo.pullRequest(3, { message: 'Round totals' }, { message: 'Add a test' });
  const pull = await openPull('Round totals', head);
  repo.git('merge', '--ff-only', head);
  const deployment = await deploy(repo.commit({ message: 'Bump the version' }));
  const suspect = repo.git('rev-parse', `${head}^`);

  const { traces, links } = await chain(await shopAlert('WrongTotals', suspect));
  expect(traces.map(({ trace_id }: any) => trace_id).slice(0, -1)).toEqual([pull, deployment]);
  expect(links).toContainEqual(
    expect.objectContaining({
      from: pull,
      why: `mine suspects commit ${suspect.slice(0, 7)}, which pull request #3 brought`,
    }),
  );
});

test('a busy commit shows a few of its builds, and pulls in none of their stories', async () => {
  const busy = repo.commit({ message: 'Stay on main for weeks' });
  const builds: string[] = [];
  for (let number = 1; number <= 12; number++)
    builds.push(await build('shop/nightly', number, busy, number === 9 ? '&pr=2' : ''));

  const { traces, notes } = await chain(builds[7]);
  expect(traces.map(({ trace_id }: any) => trace_id)).toEqual(builds.slice(5, 10));
  expect(notes).toEqual([expect.stringContaining('Many test_result events share commit')]);
});

test('an alert is tied to the deployment that happened before it in production, whenever that was reported', async () => {
  const [good, bad] = ['Tune the till', 'Break the till'].map((message) => repo.commit({ message }));
  const deployed = (commit: string, time: string, environment = 'production') =>
    send('ci/deployment', {
      repository: 'acme/shop',
      service: 'till',
      commit,
      environment,
      time,
      version: time,
    });
  const fire = (name: string, startsAt: string, annotations = {}) =>
    send('alerts', alert(name, { labels: { team: 'shop', service: 'till' }, startsAt, annotations }));
  const deploymentsIn = async (id: string) =>
    (await chain(id)).traces
      .filter(({ type }: any) => type === 'deployment')
      .map(({ trace_id }: any) => trace_id);

  await deployed(good, '2026-05-01T10:00:00Z');
  await deployed(bad, '2026-05-04T09:00:00Z', 'staging');
  await deployed(good, '2026-05-04T10:20:00Z');
  const [early, late] = [
    await fire('Early', '2026-05-04T09:10:00Z'),
    await fire('Late', '2026-05-04T10:00:00Z', { suspects: bad }),
  ];
  const guilty = await deployed(bad, '2026-05-04T09:50:00Z');

  expect(await deploymentsIn(early)).toEqual([]);
  expect(await deploymentsIn(late)).toEqual([guilty]);
});
