import { describe, expect, test } from 'vitest';
import { Event } from '../../../../schemas/events.ts';
import { connect, projectOn, SIGNAL } from '../../../../test/support/forge.ts';
import { startGitHubActions } from '../../../../test/support/github-actions.ts';
import { startGitLabCi } from '../../../../test/support/gitlab-ci.ts';
import { HEAD, TOKEN } from '../../../../test/support/stand-in-forges.ts';
import { zip } from '../../../../test/support/zip.ts';
import github from '../../../github/index.ts';
import gitlab from '../../../gitlab/index.ts';
import { all } from '../rest.ts';
import { downloader } from './download.ts';

const project = projectOn('acme/shop');
const GREEN = { total: true, tax: true };
const RED = { total: 'expected 3 but got 4', tax: true };

async function scene(adapter, start) {
  const ci = await start(TOKEN);
  const code = connect(adapter, { url: ci.forge.url, token: TOKEN });
  const pull = ci.repository.openPull({ commits: [HEAD], branch: 'feat/tax' });
  const translate = (body) =>
    code.receiver.translate({ headers: {}, body: Buffer.from(JSON.stringify(body)) });
  const accepted = ({ event }) =>
    Event.parse({
      ...event,
      trace_id: 'c'.repeat(32),
      source: { ...event.source, version: '1', connection: 'code' },
    });
  const complete = (body) => code.complete(accepted(translate(body)), project, SIGNAL);
  return {
    ...ci,
    code,
    pull,
    translate,
    accepted,
    complete,
    run: (...jobs) => ci.runs.run({ commit: HEAD, branch: pull.branch, pull }, ...jobs),
    eventOf: (run, attempt?) => complete(ci.webhook(run, attempt)),
    call: (tool, args, event) => code.tools[tool](args, { event, project, signal: SIGNAL }),
  };
}
const onGitHub = () => scene(github, startGitHubActions);
const onGitLab = () => scene(gitlab, startGitLabCi);
const passesIn = ({ tests }) => tests.outcomes.flatMap(({ passed }) => passed);

describe.each([
  ['GitHub Actions', onGitHub],
  ['GitLab CI', onGitLab],
])('%s', (_name, start) => {
  test("a run is its pull request's complete build, and a failure names its job of the matrix", async () => {
    const { run, eventOf } = await start();
    const event = await eventOf(run({ name: 'linux', tests: GREEN }, { name: 'windows', tests: RED }));
    expect(event).toMatchObject({
      result: 'failed',
      from_fork: false,
      visibility: 'private',
      refs: {
        commit: HEAD,
        pull_request: { number: 1, head_commit: HEAD },
        build: { number: 1, attempt: 1 },
      },
      tests: {
        total: 4,
        failed: 1,
        flaky: [],
        failures: [{ name: 'total', job: expect.stringContaining('windows') }],
      },
    });
    expect(event.series.part).toBeUndefined();
    expect(passesIn(event)).toHaveLength(3);
    expect(event.is_cut_short).toBeUndefined();
  });

  test('a red run with a cancelled job was cut short', async () => {
    const { run, eventOf } = await start();
    const event = await eventOf(run({ name: 'linux', tests: RED }, { name: 'windows', result: 'aborted' }));
    expect(event).toMatchObject({ result: 'failed', is_cut_short: true });
  });

  test('only failed jobs are children, on any page, and each has its own log', async () => {
    const { run, eventOf, call } = await start();
    const shards = Array.from({ length: 40 }, (_, n) => ({ name: `shard ${n}` }));
    const [lint, types] = ['lint', 'types'].map((name) => ({
      name,
      result: 'failed',
      log: `${name} is unhappy`,
    }));
    const event = await eventOf(run(lint, ...shards, { name: 'slow', result: 'aborted' }, types));
    expect(event.tests).toBeUndefined();
    expect((await call('build_details', {}, event)).failed_children).toMatchObject([
      { job: 'lint' },
      { job: 'types' },
    ]);
    expect((await call('build_log', { child: 1 }, event)).text).toContain('types is unhappy');
    await expect(call('build_log', { child: 2 }, event)).rejects.toThrow('no failed job');
    const foreign = { ...event, source: { component: 'jenkins', connection: 'ci' } };
    await expect(call('build_log', {}, foreign)).rejects.toThrow('not about a build of the connection');
  });

  test('a re-run is a later attempt, with the jobs that were carried over and without the old failure', async () => {
    const { run, runs, eventOf, translate, webhook } = await start();
    const again = runs.again(run({ name: 'linux', tests: GREEN }, { name: 'windows', tests: RED }), {
      name: 'windows',
      tests: GREEN,
    });
    expect(await eventOf(again)).toMatchObject({
      result: 'passed',
      refs: { build: { number: 1, attempt: 2 } },
      tests: { total: 4, failed: 0 },
    });
    const [first, second, next] = [webhook(again, 1), webhook(again, 2), webhook(run({ name: 'linux' }))].map(
      translate,
    );
    expect(second.event.series.order).toBeGreaterThan(first.event.series.order);
    expect(next.event.series.order).toBeGreaterThan(second.event.series.order);
  });

  test("an attempt that is read late is not given a later one's results", async () => {
    const { run, runs, eventOf, call } = await start();
    const again = runs.again(run({ name: 'unit', tests: RED, log: 'first' }), { name: 'unit', tests: GREEN });
    const event = await eventOf(again, 1);
    expect(event).toMatchObject({ result: 'failed', refs: { build: { attempt: 1 } } });
    expect(event.tests?.failed).not.toBe(0);
    expect((await call('build_log', {}, event)).text).toContain('first');
  });

  test('a pass in one job is no evidence while another has died without a report', async () => {
    const { run, runs, eventOf, translate, webhook } = await start();
    const again = runs.again(run({ name: 'linux', tests: GREEN }, { name: 'windows', tests: RED }), {
      name: 'windows',
      result: 'failed',
    });
    const event = await eventOf(again);
    expect(event.tests).toMatchObject({ total: 2, failures: [] });
    expect(passesIn(event)).toEqual([]);
    expect(translate(webhook(again, 2)).identity).not.toEqual(translate(webhook(again, 1)).identity);
  });

  test("a fork's run finds its pull request, and is a stranger's even if its branch is called main", async () => {
    const { repository, runs, eventOf } = await start();
    const commit = '2'.repeat(40);
    repository.openPull({ commits: ['3'.repeat(40)], branch: 'main', fromFork: true, author: 'dana' });
    const pull = repository.openPull({
      commits: [commit],
      branch: 'main',
      fromFork: true,
      author: 'mallory',
    });
    expect(
      await eventOf(runs.run({ commit, branch: 'main', pull }, { name: 'unit', tests: RED })),
    ).toMatchObject({
      from_fork: true,
      refs: { pull_request: { number: 3, head_commit: commit } },
    });
  });

  test("a push finds its branch's pull request, and one to main finds none", async () => {
    const { runs, eventOf, run } = await start();
    const pushed = (branch) => eventOf(runs.run({ commit: HEAD, branch }, { name: 'unit' }));
    const { refs } = await pushed('feat/tax');
    expect(refs.pull_request.number).toBe(1);
    expect(refs.build.job).not.toBe((await eventOf(run({ name: 'unit' }))).refs.build.job);
    expect((await pushed('main')).refs.pull_request).toBeUndefined();
  });

  test('what is caught up has the identity and the meaning of its webhook', async () => {
    const { code, run, runs, translate, webhook, accepted, eventOf } = await start();
    run({ name: 'old' });
    const since = new Date(runs.clock + 1000);
    const wanted = [
      runs.again(run({ name: 'unit', tests: RED }), { name: 'unit', tests: RED }),
      run({ name: 'unit' }),
    ];
    const missed: any[] = await all(code.missedBuilds(since, project, SIGNAL));
    expect(missed.map(({ identity }) => identity)).toEqual(
      wanted.map((each) => translate(webhook(each)).identity),
    );
    const { timestamp: _, ...same } = await eventOf(wanted[0]);
    expect(await code.complete(accepted(missed[0]), project, SIGNAL)).toMatchObject(same);
  });

  test('a failed run is started again, unless someone has done so', async () => {
    const { run, runs, eventOf, call } = await start();
    const failed = run({ name: 'unit', tests: RED });
    const event = await eventOf(failed);
    expect(await call('rerun_build', {}, event)).toEqual({ started: true });
    runs.again(failed, { name: 'unit', tests: GREEN });
    expect(await call('rerun_build', {}, event)).toEqual({ started: false });
    await expect(call('rerun_build', {}, await eventOf(failed))).rejects.toThrow('has passed');
    expect(failed.reruns).toBe(1);
  });

  test('a token that may not read runs leaves the result, and an outage is tried again', async () => {
    const { forge, run, eventOf } = await start();
    const failed = run({ name: 'unit', tests: RED });
    const failing =
      (fault) =>
      ({ path }) =>
        /actions|pipelines/.test(path) ? fault : undefined;
    forge.fault = failing('forbidden');
    expect(await eventOf(failed)).toMatchObject({
      result: 'failed',
      refs: { pull_request: { head_commit: HEAD } },
    });
    forge.fault = failing('502-before-storing');
    await expect(eventOf(failed)).rejects.toMatchObject({ name: 'Unavailable' });
  });
});

describe('GitHub Actions', () => {
  test('a download is followed to the storage without our credential', async () => {
    const { run, eventOf, call, storage } = await onGitHub();
    await call('build_log', {}, await eventOf(run({ name: 'unit', tests: RED })));
    expect(storage.requests).toHaveLength(2);
    expect(JSON.stringify(storage.requests)).not.toContain(TOKEN);
  });

  test.each(['http://127.0.0.1:1/blob', 'file:///nothing', undefined])(
    'a redirect from https to %s is refused',
    async (location) => {
      const rest: any = { stream: async () => ({ status: 302, headers: { location }, body: [] }) };
      const download = downloader({ service: 'GitHub', url: 'https://github.example' });
      await expect(download(rest, '/logs', SIGNAL)).rejects.toThrow('not safe');
    },
  );

  test('other artifacts neither cost a download nor spoil the reports', async () => {
    const { run, eventOf, others, storage } = await onGitHub();
    const bytes = zip({ 'fixture.xml': '<testsuite><testcase name="x"><failure/></testcase></testsuite>' });
    others.push(
      { name: 'sources', bytes },
      { name: 'test-videos', bytes, size: 2 ** 30 },
      { name: 'old-results', bytes, expired: true },
      { name: 'html-report', bytes: zip({ 'index.html': '<html></html>' }) },
      { name: 'cut-results', bytes: bytes.subarray(0, 60) },
    );
    expect((await eventOf(run({ name: 'unit', tests: RED }))).tests).toMatchObject({ total: 2, failed: 1 });
    expect(storage.requests).toHaveLength(3);
  });

  test.each([
    [{ conclusion: 'timed_out' }, { event: { result: 'failed' } }],
    [{ conclusion: 'cancelled' }, { event: { result: 'aborted' } }],
    [{ conclusion: 'action_required' }, { ignored: expect.stringContaining('action_required') }],
    [{ event: 'issue_comment' }, { ignored: expect.stringContaining('which code') }],
    [{ head_repository: null }, { event: { from_fork: true, refs: { branch: ':feat/tax' } } }],
    [
      { pull_requests: [{ number: 9, base: { repo: { id: 99 } } }] },
      { event: { refs: { pull_request: undefined } } },
    ],
  ])('a run with %j', async (fields, meaning) => {
    const { run, webhook, translate } = await onGitHub();
    const body = webhook(run({ name: 'unit' }));
    Object.assign(body.workflow_run, fields);
    expect(translate(body)).toMatchObject(meaning);
    expect(translate({ ...body, action: 'in_progress' })).toHaveProperty('ignored');
  });
});

describe('GitLab CI', () => {
  test("a pipeline for merged results is a build of the merge request's head", async () => {
    const { runs, pull, eventOf } = await onGitLab();
    const merge = 'e'.repeat(40);
    expect(
      await eventOf(runs.run({ commit: HEAD, branch: pull.branch, pull, merge }, { name: 'unit' })),
    ).toMatchObject({
      merge_commit: merge,
      refs: { commit: HEAD, pull_request: { head_commit: HEAD } },
    });
  });

  test('a job that may fail is not what failed the pipeline', async () => {
    const { run, eventOf, call } = await onGitLab();
    const event = await eventOf(
      run({ name: 'nightly', tests: RED, mayFail: true }, { name: 'lint', result: 'failed' }),
    );
    expect(event.tests).toBeUndefined();
    expect((await call('build_details', {}, event)).failed_children).toMatchObject([{ job: 'lint' }]);
  });

  test('under a gate, it is, or the gate would see no failure', async () => {
    const { run, code, accepted, translate, webhook } = await onGitLab();
    const event = accepted(translate(webhook(run({ name: 'unit', tests: RED, mayFail: true }))));
    expect(await code.complete(event, { ...project, gate: {} }, SIGNAL)).toMatchObject({
      result: 'failed',
      tests: { failed: 1 },
    });
  });

  test("a child pipeline's failed job has the log", async () => {
    const { run, eventOf, call } = await onGitLab();
    const child = run({ name: 'compile', result: 'failed', log: 'no such type' });
    const event = await eventOf(run({ name: 'backend', result: 'failed', child }));
    expect((await call('build_details', {}, event)).failed_children).toMatchObject([
      { job: 'backend / compile' },
    ]);
    expect((await call('build_log', { child: 0 }, event)).text).toContain('no such type');
  });

  test('a pipeline that only a commit status has failed has passed', async () => {
    const { run, webhook, complete } = await onGitLab();
    const body = webhook(run({ name: 'unit', tests: GREEN }));
    body.object_attributes.status = 'failed';
    expect(await complete(body)).toMatchObject({ result: 'passed', title: expect.stringMatching(/passed$/) });
  });

  test.each([
    { status: 'running' },
    { status: 'manual' },
    { source: 'external' },
    { source: 'parent_pipeline' },
  ])('a pipeline with %j is ignored', async (fields) => {
    const { run, webhook, translate } = await onGitLab();
    const body = webhook(run({ name: 'unit' }));
    Object.assign(body.object_attributes, fields);
    expect(translate(body)).toHaveProperty('ignored');
  });

  test("a fork's own pipeline does not name the other project's merge request", async () => {
    const { run, webhook, translate } = await onGitLab();
    const body = webhook(run({ name: 'unit' }));
    body.merge_request.target_project_id = 99;
    expect(translate(body).event).toMatchObject({ from_fork: false, refs: { pull_request: undefined } });
  });
});
