import { readdirSync, symlinkSync } from 'node:fs';
import { basename, join } from 'node:path';
import { beforeAll, expect, test, vi } from 'vitest';
import { startGitHub } from '../../cli/demo/stand-ins/github.ts';
import { alert } from '../support/alerts.ts';
import { TestRepository } from '../support/git.ts';
import { startSink } from '../support/http.ts';
import { kitAgent, recordsOf, SECRET, TestHub } from '../support/hub.ts';
import { startNats } from '../support/nats.ts';
import { cleanUp, scratchDir } from '../support/scratch.ts';

const PROJECTS = Array.from({ length: 30 }, (_, n) => `team${n}`);
const COMMIT = 'c'.repeat(40);

/** For an alert it reads the repository, and says in which hub's folder it ran. */
const AGENT = kitAgent(
  `if (event.refs.build) return { title: 'Failed: ' + event.refs.build.job, verdict: 'flaky' };
   await hub.call('read_file', { path: 'a.txt' });
   return { title: process.cwd().split('/').at(-1) };`,
  { handles: ['incident_analysis', 'test_result'], needs: ['read_file'] },
);

let hubs: TestHub[];
let sink: Awaited<ReturnType<typeof startSink>>;
let github: Awaited<ReturnType<typeof startGitHub>>;

async function metric(hub: TestHub, pattern: RegExp) {
  const response = await fetch(`${hub.url}/metrics`, { headers: { authorization: `Bearer ${hub.token}` } });
  return Number((await response.text()).match(pattern)?.[1] ?? 0);
}
const loads = () => Promise.all(hubs.map((hub) => metric(hub, /^signalbox_projects (\d+)/m)));
const areEven = async () => {
  const all = await loads();
  return (
    all.reduce((sum, load) => sum + load) === PROJECTS.length && all.every((load) => load >= 9 && load <= 11)
  );
};

/** Sends an alert for each project, and gives the projects in the order of their answers, each with its hub. */
async function round(name: string, through: TestHub) {
  sink.requests.length = 0;
  await Promise.all(PROJECTS.map((team) => through.post('alerts', alert(name, { labels: { team } }))));
  await expect.poll(() => sink.requests, { timeout: 90_000 }).toHaveLength(PROJECTS.length);
  return new Map<string, string>(sink.requests.map(({ json }) => [json.event.project, json.report.title]));
}

beforeAll(async () => {
  const [repository, copies] = [new TestRepository({ files: { 'a.txt': 'Hello' } }), scratchDir()];
  for (const name of PROJECTS) symlinkSync(repository.dir, join(copies, name));
  sink = await startSink();
  github = await startGitHub({ token: 'token', repositories: { 'acme/all': {} } });
  cleanUp(github.close);
  const project = (name: string) => ({
    repo: { url: join(copies, name), forge: 'code', name: 'acme/all' },
    alertLabels: { team: name },
    jenkinsJobs: `${name}/**`,
  });
  const config = {
    nats: { url: (await startNats()).url },
    keys: { dir: scratchDir() },
    connections: {
      alerts: { type: 'prometheus', webhookSecret: SECRET },
      ci: { type: 'jenkins', webhookSecret: SECRET },
      code: { type: 'github', url: github.url, token: 'token' },
      out: { type: 'webhook', url: sink.url },
    },
    projects: Object.fromEntries(PROJECTS.map((name) => [name, project(name)])),
    agents: { mine: { module: './mine.mjs' } },
    defaultRoutes: false,
    routes: [
      { on: 'incident_analysis', agent: 'mine', reply: 'out' },
      { on: 'test_result', agent: 'mine' },
    ],
  };
  hubs = await Promise.all([1, 2, 3].map(() => TestHub.start(config, { 'mine.mjs': AGENT })));
});

test('three hubs share the runs and the git work of thirty projects, whichever takes the webhooks', async () => {
  await expect.poll(areEven, { interval: 500 }).toBe(true);
  const owners = [...(await round('First', hubs[0])).values()];

  const ofEach = await loads();
  expect(hubs.map(({ dir }) => owners.filter((owner) => owner === basename(dir)).length)).toEqual(ofEach);
  expect(hubs.map(({ dir }) => readdirSync(join(dir, 'data/repositories')).length)).toEqual(ofEach);
  const counted = () => Promise.all(hubs.map((hub) => metric(hub, /^signalbox_runs_total.*"done".* (\d+)/m)));
  await expect.poll(counted).toEqual(ofEach);
}, 120_000);

test("projects on different hubs that answer in one pull request share one comment, with each one's section", async () => {
  const pull = github.repository('acme/all').openPull({ commits: [COMMIT] });
  const jobs = PROJECTS.slice(0, 6).map((name) => `${name}/unit`);
  const red = '<testsuite><testcase name="a"><failure/></testcase></testsuite>';

  await Promise.all(
    jobs.map((job) => hubs[0].send(`ci/junit?job=${job}&build=1&commit=${COMMIT}&pr=${pull.number}`, red)),
  );

  expect(pull.comments).toHaveLength(1);
  expect(jobs.filter((job) => !pull.comments[0].body.includes(job))).toEqual([]);
}, 120_000);

test('every hub lists the same machines, with each project on one of them', async () => {
  const listed = async (hub: TestHub) =>
    (await hub.api('GET', '/machines')).hubs.map(({ backlog: _, ...rest }) => rest);

  await vi.waitFor(async () => {
    const [first, ...others] = await Promise.all(hubs.map(listed));
    expect(others).toEqual([first, first]);
    expect(first.map(({ leads }) => leads).sort()).toEqual([false, false, true]);
    expect(first.flatMap(({ projects }) => projects).sort()).toEqual(PROJECTS.toSorted());
  }, 30_000);
});

test('an answer is scored once, and marked through any hub, and every hub shows its grade', async () => {
  const upload = (hub: TestHub, build: number, outcome: string) =>
    hub.send(
      `ci/junit?job=team9/unit&build=${build}&commit=${COMMIT}`,
      `<testsuite><testcase name="a">${outcome}</testcase></testsuite>`,
    );
  const { trace_id } = await upload(hubs[0], 1, '<failure/>');
  const grades = () =>
    Promise.all(
      hubs.map(async (hub) => (await hub.api('GET', `/traces/${trace_id}/grades`)).cases[0]?.grade),
    );

  await upload(hubs[1], 2, '');
  await expect.poll(grades).toEqual(['right', 'right', 'right']);
  await hubs[2].api('POST', `/traces/${trace_id}/mark`, { mark: 'wrong' });
  await expect.poll(grades).toEqual(['wrong', 'wrong', 'wrong']);
  expect(recordsOf(await hubs[0].settled(trace_id), 'grade')).toHaveLength(2);
}, 120_000);

test('a killed hub holds up only its own projects, and gets some back when it returns', async () => {
  const before = await round('Before', hubs[0]);
  const leads = await Promise.all(hubs.map((hub) => metric(hub, /^signalbox_leader (\d+)/m)));
  const lost = hubs[leads.indexOf(1)];
  const isLost = (project: string) => before.get(project) === basename(lost.dir);

  await lost.kill();
  const killedAt = performance.now();
  const after = await round('After', hubs[leads.indexOf(0)]);
  console.log(
    `The last project of the killed hub was answered after ${Math.round(performance.now() - killedAt)} ms`,
  );

  const untouched = PROJECTS.filter((project) => !isLost(project));
  expect([...after.keys()].slice(0, untouched.length).sort()).toEqual(untouched.toSorted());
  expect(untouched.filter((project) => after.get(project) !== before.get(project))).toEqual([]);

  await lost.start();
  await expect.poll(areEven, { interval: 500 }).toBe(true);
  expect(await lost.api('GET', '/dead-letters')).toMatchObject({ total: 0 });
}, 240_000);
