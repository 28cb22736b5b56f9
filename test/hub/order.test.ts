import { beforeAll, describe, expect, test } from 'vitest';
import { startGitHub } from '../../cli/demo/stand-ins/github.ts';
import { alert } from '../support/alerts.ts';
import { kitAgent, recordsOf, SECRET, TestHub } from '../support/hub.ts';
import { testJira } from '../support/jira.ts';
import { cleanUp } from '../support/scratch.ts';

const TOKEN = 'stand-in-token';
const [A, B] = ['a', 'b'].map((digit) => digit.repeat(40));

const AGENT = kitAgent(
  `const alerts = event.alerts?.map(({ labels, status }) => labels.instance + ' ' + status).join(', ');
   return {
     title: 'Seen ' + (alerts ?? (event.result ? event.title : event.refs.commit)),
     all_clear: event.result === 'passed' || event.status === 'resolved',
   };`,
  { handles: ['test_result', 'review_code', 'incident_analysis'] },
);

let hub: TestHub, github: any, jira: any, hosted: any;
/** What the config calls each thing at present. */
let names = { ci: 'ci', code: 'code', tickets: 'tickets', alerts: 'alerts', shop: 'shop' };

const ROUTES = {
  alerts: { id: 'alerts', on: 'incident_analysis', agent: 'mine' },
  reviews: { id: 'reviews', on: 'review_code', agent: 'mine' },
  builds: { on: 'test_result', agent: 'mine' },
};

const configWith = (routes = {}) => ({
  connections: {
    [names.ci]: { type: 'jenkins', webhookSecret: SECRET },
    [names.code]: { type: 'github', url: github.url, token: TOKEN, webhookSecret: SECRET },
    [names.tickets]: { ...jira.connection, webhookSecret: SECRET, tickets: { resolveTransition: 'Close' } },
    [names.alerts]: { type: 'prometheus', webhookSecret: SECRET },
  },
  projects: {
    [names.shop]: {
      repo: { url: './unused', forge: names.code, name: 'acme/shop' },
      jenkinsJobs: 'shop/**',
      jiraProject: 'shop',
      alertLabels: {},
      incidentsTo: names.tickets,
    },
    slow: {
      jiraProject: 'SHOP',
      alertLabels: { team: 'slow' },
      incidentsTo: names.tickets,
      limits: { ticketsPerHour: 1 },
    },
    bank: { jiraProject: 'SHOP', alertLabels: { team: 'bank' }, incidentsTo: names.tickets },
  },
  agents: { mine: { module: './mine.mjs' } },
  defaultRoutes: false,
  catchUp: { window: '0s' },
  routes: Object.values({ ...ROUTES, ...routes }).filter(Boolean),
});

beforeAll(async () => {
  jira = await testJira();
  github = await startGitHub({ token: TOKEN, repositories: { 'acme/shop': { maintainers: ['dana'] } } });
  cleanUp(github.close);
  hosted = github.repository('acme/shop');
  hub = await TestHub.start(configWith(), { 'mine.mjs': AGENT });
});

async function reload(routes = {}) {
  const reloads = () => hub.output.split('Reloaded the config').length;
  const before = reloads();
  hub.configure(configWith(routes));
  hub.process?.kill('SIGHUP');
  await expect.poll(reloads).toBe(before + 1);
}

const buildRoute = async () => (await hub.api('GET', '/routes')).routes.at(-1);
const switchBuilds = async (action: string) =>
  hub.api('POST', `/routes/${(await buildRoute()).id}/${action}`, {});
const whySkipped = (trace: any) => recordsOf(trace, 'skipped')[0]?.reason;

function open(commits = [A]) {
  const pull = hosted.openPull({ commits });
  const headers = (kind: string) => ({ authorization: `Bearer ${SECRET}`, 'x-github-event': kind });
  const upload = (number: number, result: string, commit = A) =>
    hub.post(
      `${names.ci}/junit?job=shop/PR-${pull.number}&build=${number}&commit=${commit}&pr=${pull.number}`,
      `<testsuite><testcase name="a">${result === 'red' ? '<failure/>' : ''}</testcase></testsuite>`,
    );
  const deliverer = (kind: string, body: object) => () => hub.send(names.code, body, headers(kind));
  return {
    upload,
    build: async (number: number, result: string) => hub.settled((await upload(number, result)).trace_id),
    push(commit: string) {
      Object.assign(pull, { commits: [commit], updatedAt: new Date(+pull.updatedAt + 1000) });
      return deliverer('pull_request', github.events.pullRequest(hosted, pull, 'synchronize'));
    },
    comment: (text: string) =>
      deliverer('issue_comment', github.events.comment(hosted, pull, hosted.text('dana', text))),
    comments: () => pull.comments.map(({ body }) => body),
  };
}

/** A notification of the group `name`, with one alert. */
const notify = (name: string, instance: string, options = {}) =>
  hub.send(names.alerts, { ...alert(name, { labels: { instance }, ...options }), groupKey: name });
const ticketsFor = (name: string) => jira.site.issues.filter(({ summary }) => summary.startsWith(name));

describe('which is newer', () => {
  test('an alert that was silenced reaches its ticket, though it began before the last one ended', async () => {
    const early = { startsAt: '2026-03-01T09:00:00Z' };
    await notify('Lag', 'a');
    await notify('Lag', 'a', { status: 'resolved' });

    await notify('Lag', 'b', early);
    expect(ticketsFor('Lag')).toMatchObject([
      { status: 'To Do', description: expect.stringContaining('b firing') },
    ]);

    await notify('Lag', 'b', { ...early, status: 'resolved', endsAt: '2026-03-01T12:00:00Z' });
    expect(whySkipped(await notify('Lag', 'a', early))).toContain('superseded');
    expect(ticketsFor('Lag')).toMatchObject([{ status: 'Done' }]);
  });

  test('a commit that is force-pushed back gets its review back, but a webhook sent again changes nothing', async () => {
    const { push, comments } = open();
    const first = push(A);
    await first();
    const second = push(B);
    await second();
    await first();
    expect(comments()).toEqual([expect.stringContaining(`Seen ${B}`)]);

    const third = push(A);
    const { trace_id } = await third();
    await second();

    expect(await third()).toMatchObject({ trace_id });
    expect(comments()).toEqual([expect.stringContaining(`Seen ${A}`)]);
  });

  test("in a backlog, a rebuild of an older commit does not supersede the newest commit's build", async () => {
    const { upload, comments } = open([A, B]);
    await switchBuilds('pause');
    const receipts = [await upload(1, 'red', A), await upload(2, 'red', B), await upload(3, 'green', A)];
    await expect.poll(buildRoute).toMatchObject({ pending_runs: 3 });
    await switchBuilds('resume');

    const [first] = await Promise.all(receipts.map(({ trace_id }) => hub.settled(trace_id)));

    expect(whySkipped(first)).toContain('superseded');
    expect(comments()).toEqual([expect.stringContaining('build 2')]);
  });

  test('an unmute counts, though the mute before it is delivered later', async () => {
    const { comment, build, comments } = open();
    const [mute, unmute] = [comment('/signalbox mute'), comment('/signalbox unmute')];
    await unmute();
    await mute();

    await build(1, 'red');

    expect(comments()).toHaveLength(1);
  });

  test('an unmute counts, though the mute before it had to be tried again', async () => {
    const { comment, build, comments } = open();
    let refusals = 0;
    github.fault = () => (refusals++ === 0 ? 'rate-limited' : undefined);
    const muting = comment('/signalbox mute')();
    await expect.poll(() => refusals).toBeGreaterThan(0);
    await comment('/signalbox unmute')();
    await muting;

    await build(1, 'red');

    expect(comments()).toHaveLength(1);
  });
});

test('eight full disks are all named in tickets, and the ticket of the storm closes with its last alert', async () => {
  const hosts = Array.from({ length: 8 }, (_, n) => `db${n}`);
  const fire = async (status: string) => {
    for (const instance of hosts)
      await hub.post(names.alerts, alert('DiskFull', { status, labels: { instance } }));
  };
  const unnamed = () =>
    hosts.filter((host) => !jira.site.issues.some((each) => each.description.includes(host)));

  await fire('firing');
  await expect.poll(unnamed).toEqual([]);
  expect(ticketsFor('DiskFull')).toHaveLength(3);
  expect(ticketsFor('Alert storm')).toMatchObject([
    { summary: 'Alert storm: 5 more alerts firing (DiskFull)' },
  ]);

  await fire('resolved');
  await expect.poll(() => ticketsFor('Alert storm')).toMatchObject([{ status: 'Done' }]);
  await expect
    .poll(() => ticketsFor('DiskFull').map(({ status }) => status))
    .toEqual(['Done', 'Done', 'Done']);
});

test('an alert whose ticket must wait is named meanwhile', async () => {
  const fire = (name: string) => hub.post(names.alerts, alert(name, { labels: { team: 'slow' } }));
  await hub.settled((await fire('First')).trace_id);

  await Promise.all(['Second', 'Third'].map(fire));

  await expect
    .poll(() =>
      ticketsFor('Alert storm: 2 more').map(({ description }) => description.match(/Second|Third/g)),
    )
    .toEqual([expect.arrayContaining(['Second', 'Third'])]);
  expect(ticketsFor('Second')).toEqual([]);
});

test('a group that spans projects gives each a ticket with its own alerts, which closes with them', async () => {
  const of = (team: string, status = 'firing') =>
    alert('Mixed', { status, labels: { team, instance: team } }).alerts;
  const group = (...alerts: any[]) => hub.post(names.alerts, { groupKey: 'Mixed', alerts: alerts.flat() });
  const tickets = () =>
    ticketsFor('Mixed')
      .map(({ description, status }) => `${description.match(/Seen (.*)/)[1]}: ${status}`)
      .sort();

  await group(of('bank'), of('shop'));
  await expect.poll(tickets).toEqual(['bank firing: To Do', 'shop firing: To Do']);

  expect(await group(of('bank'), of('shop', 'resolved'))).toMatchObject({ duplicate: false });
  await expect.poll(tickets).toEqual(['bank firing: To Do', 'shop resolved: Done']);
  expect(await group(of('bank'))).toMatchObject({ duplicate: true });
});

describe('a change of config', () => {
  test('a jiraProject in lower case takes commands too', async () => {
    const issue = jira.site.showIssue(jira.site.addIssue());
    const comment = { id: '1', body: '/signalbox mute', author: { name: 'alex' } };

    const trace = await hub.send(names.tickets, { webhookEvent: 'comment_created', issue, comment });

    expect(trace.project).toBe(names.shop);
  });

  test('a paused route with no id stays paused when it is edited, and keeps its backlog', async () => {
    const { upload, comments } = open();
    await switchBuilds('pause');
    await upload(1, 'red');

    await reload({ builds: { ...ROUTES.builds, when: { job: 'shop/**' } } });
    const { trace_id } = await upload(2, 'red');

    await expect.poll(buildRoute).toMatchObject({ paused: true, pending_runs: 2 });
    await switchBuilds('resume');
    await hub.settled(trace_id);
    expect(comments()).toEqual([expect.stringContaining('build 2')]);
  });

  test('a paused route that is removed stays in the list until its backlog is purged', async () => {
    await reload();
    const { id } = await switchBuilds('pause');
    await open().upload(1, 'red');

    await reload({ builds: undefined });

    await expect.poll(buildRoute).toMatchObject({ id, agent: 'mine', paused: true, pending_runs: 1 });
    expect(await switchBuilds('purge')).toMatchObject({ purged: 1 });
    expect(await buildRoute()).toMatchObject({ id: 'reviews' });
    await hub.api('POST', `/routes/${id}/resume`, {});
  });

  test('dryRun also keeps back the work that was waiting', async () => {
    const { upload, comments } = open();
    await reload();
    await switchBuilds('pause');
    const { trace_id } = await upload(1, 'red');

    await reload({ builds: { ...ROUTES.builds, dryRun: true } });
    await switchBuilds('resume');

    expect(whySkipped(await hub.settled(trace_id))).toContain('dry run');
    expect(comments()).toEqual([]);
  });

  test('with everything renamed, each comment, ticket and mute carries on, and so does waiting work', async () => {
    await reload();
    const [red, muted, waiting] = [open(), open(), open()];
    const { trace_id } = await red.build(1, 'red');
    await muted.comment('/signalbox mute')();
    await notify('Down', 'a');
    await switchBuilds('pause');
    const backlog = await waiting.upload(1, 'red');

    names = { ci: 'jenkins', code: 'github', tickets: 'jira', alerts: 'alertmanager', shop: 'store' };
    await reload({ alerts: { ...ROUTES.alerts, id: 'incidents' } });
    await switchBuilds('resume');

    expect(await red.upload(1, 'red')).toMatchObject({ trace_id, duplicate: true });
    await red.build(2, 'green');
    expect(red.comments()).toEqual([expect.not.stringContaining('failed')]);
    expect(whySkipped(await muted.build(1, 'red'))).toContain('muted');
    await notify('Down', 'a', { status: 'resolved' });
    expect(ticketsFor('Down')).toMatchObject([{ status: 'Done' }]);
    await hub.settled(backlog.trace_id);
    expect(waiting.comments()).toHaveLength(1);
  });
});
