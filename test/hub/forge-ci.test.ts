import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { beforeAll, describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { ROOT } from '../support/cli.ts';
import { startGitHubActions } from '../support/github-actions.ts';
import { startGitLabCi } from '../support/gitlab-ci.ts';
import { recordsOf, SECRET, TestHub } from '../support/hub.ts';
import { scratchDir } from '../support/scratch.ts';

const TOKEN = 'stand-in-token';
const UPLOAD_SECRET = 'test-upload-secret';
const GREEN = { total: true, tax: true };
const RED = { total: 'expected 3 but got 4', tax: true };

const services: Record<string, any> = {};
let hub: TestHub;
let commits = 0;
const newCommit = () => String(++commits).padEnd(40, 'a');

beforeAll(async () => {
  services.github = await startGitHubActions(TOKEN);
  services.gitlab = await startGitLabCi(TOKEN);
  const each = (make) => Object.fromEntries(Object.keys(services).map((type) => [type, make(type)]));
  hub = await TestHub.start({
    connections: {
      ...each((type) => ({ type, url: services[type].forge.url, token: TOKEN, webhookSecret: SECRET })),
      ci: { type: 'jenkins' },
    },
    projects: each((forge) => ({
      repo: { url: './missing', forge, name: 'acme/shop' },
      ...(forge === 'github' && { jenkinsJobs: 'acme/shop/**', uploadSecret: UPLOAD_SECRET }),
    })),
    routes: [{ on: 'test_result', agent: 'triage' }],
    defaultRoutes: false,
  });
});

describe.each(['github', 'gitlab'])('on %s', (type) => {
  const send = (run, attempt?) => hub.send(type, services[type].webhook(run, attempt));
  function change(details = {}) {
    const { repository, runs } = services[type];
    const pull = repository.openPull({ commits: [newCommit()], ...details });
    const run = (...jobs) => runs.run({ commit: pull.commits.at(-1), branch: pull.branch, pull }, ...jobs);
    return { pull, run, runs };
  }

  test('a failed run gets one comment, which a later commit turns green', async () => {
    const { pull, run, runs } = change();
    await send(runs.run({ commit: newCommit(), branch: 'main' }, { name: 'unit', tests: GREEN }));
    const failed = run({ name: 'linux', tests: GREEN }, { name: 'windows', tests: RED });
    await send(failed);
    expect(pull.comments).toMatchObject([
      { body: expect.stringMatching(/Likely this change.*CartTest.total.*windows.*expected 3/s) },
    ]);
    expect(await hub.post(type, services[type].webhook(failed))).toMatchObject({ duplicate: true });

    pull.commits.push(newCommit());
    await send(run({ name: 'linux', tests: GREEN }, { name: 'windows', tests: GREEN }));
    expect(pull.comments).toMatchObject([{ body: expect.stringContaining('4 tests passed') }]);
  });

  test("a job's log explains a run without reports, and a first attempt that is told late changes nothing", async () => {
    const { pull, run, runs } = change();
    const broken = {
      name: 'install',
      result: 'failed',
      log: 'npm error 502 Bad Gateway - GET https://registry.test/a',
    };
    const failed = runs.again(run(broken), broken);
    await send(failed, 2);
    expect(pull.comments).toMatchObject([
      { body: expect.stringMatching(/Infrastructure.*install.*502 Bad Gateway/s) },
    ]);
    await send(runs.again(failed, { name: 'install' }));
    await send(failed, 1);
    expect(pull.comments).toMatchObject([{ body: expect.stringContaining('The build passed') }]);
  });

  test('re-runs that pass teach the history a flake, but not those of forks', async () => {
    const flaky = { clock: 'timed out waiting for the tick' };
    const verdictOf = async (run) => recordsOf(await send(run), 'report')[0].report.verdict;
    async function flakeIn(details) {
      const { run, runs } = change(details);
      const failed = run({ name: 'unit', tests: flaky });
      const verdict = await verdictOf(failed);
      await send(runs.again(failed, { name: 'unit', tests: { clock: true } }));
      return verdict;
    }
    const fork = { fromFork: true, author: 'mallory' };
    for (const details of [fork, fork, {}, {}]) expect(await flakeIn(details)).not.toBe('flaky');
    expect(await verdictOf(change().run({ name: 'unit', tests: flaky }))).toBe('flaky');
  });
});

test("the docs' step for Gitea Actions reports a failure, a broken report, a green re-run and a wrong secret", async () => {
  const docs = readFileSync(join(ROOT, 'docs/forge-ci.md'), 'utf8');
  const [, step] = parse(/```yaml\n(- run: .*?)```/s.exec(docs)[1]);
  const pull = services.github.repository.openPull({ commits: [newCommit()] });
  async function tell(ATTEMPT, RESULT, files, SECRET = UPLOAD_SECRET) {
    const [JOB, COMMIT, BRANCH, PR] = [
      'acme/shop/ci.yml/test',
      pull.commits[0],
      pull.branch,
      `${pull.number}`,
    ];
    const env = { SECRET, JOB, BUILD: '4', ATTEMPT, COMMIT, BRANCH, PR, RESULT };
    expect(Object.keys(env)).toEqual(Object.keys(step.env));
    const script = step.run.replace('https://signalbox.example.com', hub.url);
    const options = { cwd: scratchDir(files), env: { PATH: process.env.PATH, ...env } };
    const { stdout } = await promisify(execFile)('sh', ['-ec', script], options);
    const trace = /"trace_id":"(\w+)"/.exec(stdout)?.[1];
    if (trace) await hub.settled(trace);
    return stdout;
  }
  const shown = () => pull.comments.map(({ body }) => body);
  const report = (inner) => ({
    'reports/unit tests.xml': `<testsuite><testcase name="rounds">${inner}</testcase></testsuite>`,
  });

  await tell('1', 'failure', report('<failure/>'));
  expect(shown()).toEqual([expect.stringMatching(/rounds.* failed/)]);
  await tell('2', 'failure', {
    'reports/a.xml': '<testsuite><testc',
    'build.log': 'error: no space left on device',
  });
  expect(shown()).toEqual([expect.stringContaining('no space left')]);
  expect(await tell('3', 'cancelled', {})).toContain('trace_id');
  await tell('4', 'success', report(''));
  expect(shown()).toEqual([expect.stringContaining('1 test passed')]);
  expect(await tell('5', 'success', report(''), 'wrong')).toMatch(/secret/i);
});
