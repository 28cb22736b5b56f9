import { execFile } from 'node:child_process';
import { readFileSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { beforeAll, expect, test } from 'vitest';
import { startGitHub } from '../../cli/demo/stand-ins/github.ts';
import { TestRepository } from '../support/git.ts';
import { startSink } from '../support/http.ts';
import { kitAgent, recordsOf, SECRET, TestHub } from '../support/hub.ts';
import { notification, startJenkins } from '../support/jenkins.ts';
import { cleanUp, writeFiles } from '../support/scratch.ts';

const DOCS = readFileSync(new URL('../../docs/jenkins.md', import.meta.url), 'utf8');
/** Groovy joins continued lines before the shell sees them. */
const SHELL = /sh '''(.*?)'''/s.exec(DOCS)[1].replaceAll('\\\n', '');
const report = (name: string) => `<testsuite><testcase name="${name}"><failure/></testcase></testsuite>`;
const AGENT = kitAgent(
  `return { title: [event.result, ...(event.tests?.failures ?? []).map(({ name }) => name).sort(), event.log].join(' ') };`,
  { handles: ['test_result'] },
);

let hub: TestHub, jenkins: any, github: any, pages: any;

beforeAll(async () => {
  jenkins = await startJenkins();
  pages = await startSink(({ url }) =>
    url.includes('open') ? { body: 'error: no such file' } : { status: 403, body: 'Log in' },
  );
  github = await startGitHub({ token: 'token', repositories: { 'acme/shop': {} } });
  cleanUp(github.close);
  hub = await TestHub.start(
    {
      connections: {
        ci: { type: 'jenkins', webhookSecret: SECRET, ...jenkins.settings },
        code: { type: 'github', url: github.url, token: 'token' },
      },
      projects: {
        shop: {
          jenkinsJobs: ['my shop/**'],
          uploadSecret: 'shop-upload-secret',
          repo: { url: new TestRepository({}).dir, forge: 'code', name: 'acme/shop' },
        },
      },
      agents: { mine: { module: './mine.mjs' } },
      defaultRoutes: false,
      routes: [{ on: 'test_result', agent: 'mine' }],
    },
    { 'mine.mjs': AGENT },
  );
});

/** Runs the snippet as Jenkins's `sh` step does, at the end of build 1 of a multibranch job. */
async function build(workspace: TestRepository, branch: string, env = {}) {
  const job = `my shop/${branch.replace('/', '%2F')}`;
  const page = jenkins.addBuild(job, 1, { building: true, result: null });
  const script = SHELL.replace('https://signalbox.example.com', hub.url);
  const { stdout, stderr } = await promisify(execFile)('sh', ['-xec', script], {
    cwd: workspace.dir,
    env: {
      PATH: process.env.PATH,
      SECRET: 'shop-upload-secret',
      RESULT: 'FAILURE',
      ELAPSED: '90000',
      JOB_NAME: job,
      BRANCH_NAME: branch,
      BUILD_NUMBER: '1',
      BUILD_URL: `${pages.url}/${branch}/1/`,
      GIT_COMMIT: workspace.git('rev-parse', 'HEAD'),
      ...env,
    },
  });
  const id = /"trace_id":"(\w+)"/.exec(stdout)?.[1];
  const trace = id && (await hub.settled(id));
  return { job, page, trace, event: trace && recordsOf(trace, 'event')[0].event, printed: stdout + stderr };
}

/** A pull request whose target has moved on, checked out as Jenkins merges it. */
function merged() {
  const workspace = new TestRepository({});
  const head = workspace.pullRequest(1, { files: { 'a.txt': 'a' } });
  workspace.commit({ files: { 'b.txt': 'b' } });
  workspace.git('update-ref', 'refs/remotes/origin/PR', head);
  workspace.git('checkout', '--quiet', head);
  workspace.git('merge', '--quiet', '--no-edit', 'main');
  return { workspace, head, merge: workspace.git('rev-parse', 'HEAD') };
}
const ofPull = ({ number }: any) => [`PR-${number}`, { CHANGE_ID: String(number) }] as const;
const openPull = (commit: string) => github.repository('acme/shop').openPull({ commits: [commit] });

test('a merge build with awkward paths is answered in its pull request, and its notification adds no run', async () => {
  const { workspace, head, merge } = merged();
  writeFiles(workspace.dir, {
    'web app/test-results/unit tests.xml': report('spaces'),
    'target/surefire-reports/TEST-a,b;"c".xml': report('quotes'),
    'old/test-results/earlier.xml': report('stale'),
  });
  utimesSync(join(workspace.dir, 'old/test-results/earlier.xml'), 1e9, 1e9);
  const pull = openPull(head);

  const { job, event, trace } = await build(workspace, ...ofPull(pull));
  expect(event).toMatchObject({
    merge_commit: merge,
    parts: 1,
    refs: { commit: head },
    url: expect.stringContaining('/PR-'),
  });
  expect(event.log).toBeUndefined();
  expect(pull.comments).toMatchObject([{ body: expect.stringContaining('failed quotes spaces') }]);
  expect(event.tests.failed).toBe(2);

  const notified = await hub.send('ci', notification(job, 1, { test_summary: { total: 2, failed: 2 } }));
  expect(recordsOf(notified, 'dispatch')).toEqual([]);
  expect(recordsOf(notified, 'skipped')[0].reason).toContain(trace.trace_id);
});

test("a merge that is the pull request's own head is left as it is", async () => {
  const { workspace, merge } = merged();
  workspace.git('update-ref', 'refs/remotes/origin/PR', merge);
  expect((await build(workspace, ...ofPull(openPull(merge)))).event.refs.commit).toBe(merge);
});

test.each([
  ['another result', { RESULT: 'SUCCESS' }, {}],
  ['more failed tests', {}, { test_summary: { total: 1, failed: 1 } }],
])('a notification that tells of %s is analysed too', async (name, env, more) => {
  const { job } = await build(new TestRepository({}), name.replaceAll(' ', '-'), env);
  expect(recordsOf(await hub.send('ci', notification(job, 1, more)), 'report')).toHaveLength(1);
});

test('a reply that the pull request cannot take goes to the build', async () => {
  const workspace = new TestRepository({ message: 'Not pushed' });
  const stranger = openPull('e'.repeat(40));
  expect((await build(workspace, ...ofPull(stranger))).page.description).toContain('failed');
  expect(stranger.comments).toEqual([]);

  github.fault = ({ method }) => (method === 'POST' ? 'forbidden' : undefined);
  const { page, trace } = await build(workspace, ...ofPull(openPull(workspace.commits[0])));
  github.fault = () => undefined;
  expect(recordsOf(trace, 'dead_letter')).toHaveLength(1);
  await expect.poll(() => page.description).toContain('failed');
});

test('a build that dies before any report sends its log', async () => {
  const { event, page } = await build(new TestRepository({}), 'feature/open');
  expect(event.tests).toBeUndefined();
  expect(page.description).toContain('failed error: no such file');
});

test('a report that is cut short is named in the log, and the build is still reported', async () => {
  const workspace = new TestRepository({ files: { 'test-results/a.xml': report('a').slice(0, -5) } });
  const { printed, event } = await build(workspace, 'cut');
  expect(printed).toMatch(/answered 400: .*a\.xml.*cut short/);
  expect(event.result).toBe('failed');
});

test('a wrong secret shows in the log, without the secret', async () => {
  const { printed } = await build(new TestRepository({}), 'main', { SECRET: 'not-the-secret' });
  expect(printed).toMatch(/answered 401: .*secret is missing or wrong/);
  expect(printed).not.toContain('not-the-secret');
});
