import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { prose } from '../../schemas/document.ts';
import { NotFound, Refused, Unavailable } from '../../schemas/errors.ts';
import { startSink } from '../../test/support/http.ts';
import {
  checkout,
  gitLabCause,
  mergeRevision,
  notification,
  parameters,
  startJenkins,
} from '../../test/support/jenkins.ts';
import { testProject } from '../../test/support/project.ts';
import { TAIL_BYTES } from '../kit/reports/log.ts';
import { asText } from './description.ts';
import adapter from './index.ts';

const [HEAD, MERGE, LIBRARY, GREEN] = [...'abcd'].map((digit) => digit.repeat(40));
const SHOP = 'git@example.com:acme/shop.git';
const library = checkout('https://example.com/acme/pipelines.git', LIBRARY);
const project = testProject('shop', {
  repo: { url: 'https://example.com/acme/shop' },
  jenkinsJobs: 'shop/**',
});
const { signal } = new AbortController();

async function setUp(settings = {}) {
  const jenkins = await startJenkins();
  const ci = adapter.connect(adapter.settings.parse({ ...jenkins.settings, ...settings }), { name: 'ci' });
  const translate = (body, rest = {}) =>
    ci.receiver.translate({ headers: {}, query: {}, body: Buffer.from(body), ...rest });
  const notified = (job, number, build = {}) => translate(JSON.stringify(notification(job, number, build)));
  const scopeOf = (job, number, build = {}) => {
    const { event } = notified(job, number, build);
    return { event: { ...event, source: { ...event.source, connection: 'ci' } }, project, signal };
  };
  const complete = (job, number, build = {}) =>
    ci.complete(scopeOf(job, number, build).event, project, signal);
  return { jenkins, ci, translate, notified, scopeOf, complete };
}

describe('completing an event', () => {
  const cases = [{ className: 'Cart', name: 'adds', status: 'REGRESSION', age: 3, errorDetails: '1 != 2' }];
  const testReport = { failCount: 1, suites: [{ cases }] };

  test("finds a branch with a slash, the project's own checkout and the tests", async () => {
    const { jenkins, complete } = await setUp();
    const actions = [library, checkout(SHOP, HEAD, 'feature/x')];
    jenkins.addBuild('shop/feature%2Fx', 4, { actions, testReport });

    expect(
      await complete('shop/feature%2Fx', 4, { scm: { commit: LIBRARY, branch: 'master' } }),
    ).toMatchObject({
      refs: { commit: HEAD, branch: 'feature/x', repository: SHOP },
      tests: { failed: 1, failures: [{ name: 'adds', age: 3, message: '1 != 2' }] },
    });
  });

  test("prefers a pull request's head to the local merge, and reads a matrix report", async () => {
    const { jenkins, complete } = await setUp();
    jenkins.addBuild('shop/PR-5', 1, {
      actions: [checkout(SHOP, MERGE), { revision: { pullHash: HEAD } }],
      testReport: { childReports: [{ result: testReport }, { result: null }, { result: testReport }] },
    });
    expect(await complete('shop/PR-5', 1)).toMatchObject({
      refs: { commit: HEAD, pull_request: { number: 5 } },
      tests: { failed: 2 },
    });
  });

  test("finds the head of a local merge on GitLab and Gitea, and the GitLab plugin's merge request", async () => {
    const { jenkins, complete } = await setUp();
    const merge = checkout(SHOP, MERGE);
    jenkins.addBuild('shop/MR-5', 1, { actions: [merge, mergeRevision(HEAD, GREEN)] });
    jenkins.addBuild('shop/any', 1, { actions: [merge, gitLabCause(6, HEAD)] });
    jenkins.addBuild('shop/any', 2, { actions: [checkout(SHOP, GREEN), gitLabCause(null, HEAD)] });

    expect((await complete('shop/MR-5', 1)).refs).toMatchObject({
      commit: HEAD,
      pull_request: { number: 5 },
    });
    expect((await complete('shop/any', 1)).refs).toMatchObject({ commit: HEAD, pull_request: { number: 6 } });
    expect((await complete('shop/any', 2)).refs).toMatchObject({ commit: GREEN, pull_request: undefined });
  });

  test('finds a pull request in the parameters, or in the link on its job', async () => {
    const { jenkins, complete } = await setUp();
    jenkins.addBuild('shop/old', 1, {
      actions: [parameters({ ghprbPullId: 6, ghprbActualCommit: HEAD, x: true })],
    });
    jenkins.addBuild('shop/renamed', 1, { actions: [{ revision: { pullHash: HEAD } }] });
    jenkins.jobs.get('shop/renamed').actions.push({}, { objectUrl: 'https://example.com/acme/shop/pull/8' });

    expect((await complete('shop/old', 1)).refs).toMatchObject({ commit: HEAD, pull_request: { number: 6 } });
    expect((await complete('shop/renamed', 1)).refs.pull_request).toEqual({ number: 8 });
  });

  test('guesses no commit among strangers, and needs no test report', async () => {
    const { jenkins, complete } = await setUp();
    jenkins.addBuild('shop/main', 1, { actions: [library, checkout('https://example.com/x/y', MERGE)] });
    expect(await complete('shop/main', 1)).toMatchObject({ refs: { commit: undefined }, tests: undefined });
  });

  test("leaves an upload's own tests and commit alone", async () => {
    const { jenkins, ci, translate } = await setUp();
    jenkins.addBuild('shop/main', 1, { actions: [checkout(SHOP, MERGE)], testReport });
    const query = { job: 'shop/main', build: '1', commit: HEAD };
    const { event } = await translate('<testsuite><testcase/></testsuite>', { endpoint: 'junit', query });
    expect(await ci.complete(event, project, signal)).toMatchObject({
      tests: event.tests,
      refs: { commit: HEAD },
    });
  });

  test('sends the token neither to the host in a payload nor after a redirect', async () => {
    const { jenkins, complete } = await setUp();
    const elsewhere = await startSink();
    const url = `${elsewhere.url}/job/shop/job/main/1/`;
    jenkins.addBuild('shop/main', 1, { actions: [checkout(SHOP, HEAD)] });
    expect((await complete('shop/main', 1, { url, full_url: url })).refs.commit).toBe(HEAD);

    jenkins.server.respond = () => ({ status: 302, headers: { location: url } });
    await expect(complete('shop/main', 1)).rejects.toThrow(Refused);
    expect(elsewhere.requests).toEqual([]);
  });

  test('an outage is a temporary failure, and a deleted build is not', async () => {
    const { jenkins, complete } = await setUp();
    await expect(complete('shop/main', 1)).rejects.toThrow(NotFound);
    jenkins.server.respond = () => ({ status: 503 });
    await expect(complete('shop/main', 1)).rejects.toThrow(Unavailable);
  });
});

describe('the tools', () => {
  test("read a log in the project's encoding, and else keep what does not fit visible", async () => {
    const { jenkins, ci, scopeOf } = await setUp();
    jenkins.addBuild('shop/main', 1, { log: Buffer.from('b4edcef3', 'hex') });
    const scope = scopeOf('shop/main', 1);
    const read = async (more) =>
      (await ci.tools.build_log({}, { ...scope, project: { ...project, ...more } })).text;
    expect(await read({ encoding: 'gbk' })).toBe('错误');
    expect(await read({ repo: { encoding: 'gbk' } })).toBe('错误');
    expect(await read({})).toContain('\ufffd');
  });

  test('give each commit once, and the last green build before this one', async () => {
    const { jenkins, ci, scopeOf } = await setUp();
    const set = { items: [{ commitId: HEAD, msg: 'Round prices', affectedPaths: ['cart.ts'] }] };
    jenkins.addBuild('shop/main', 1, { result: 'SUCCESS', actions: [library, checkout(SHOP, GREEN)] });
    jenkins.addBuild('shop/main', 2, { result: 'UNSTABLE', changeSet: set });
    jenkins.addBuild('shop/main', 3, { changeSets: [set, set] });
    jenkins.addBuild('shop/main', 4, { result: 'SUCCESS' });

    for (const number of [2, 3]) {
      expect(await ci.tools.build_details({}, scopeOf('shop/main', number))).toEqual({
        changes: [{ commit: HEAD, subject: 'Round prices', paths: ['cart.ts'] }],
        last_green: { number: 1, commit: GREEN },
        failed_children: [],
      });
    }
  });

  test('give the end of a log of 3 million lines, with its true line number and no console notes', async () => {
    const { jenkins, ci, scopeOf } = await setUp();
    const lines = Array.from({ length: 3e6 }, (_, index) => index + 1).join('\n');
    jenkins.addBuild('shop/main', 1, {
      log: `${lines}\n\u001b[8mha:////4A==\u001b[0m\u001b[31mERROR: größer\n`,
    });

    const { text, first_line } = await ci.tools.build_log({}, scopeOf('shop/main', 1));
    expect(text.length).toBeLessThanOrEqual(TAIL_BYTES);
    expect(text.slice(0, 8)).toBe(`${first_line}\n`);
    expect(text.slice(-23)).toBe('\n3000000\nERROR: größer\n');
  });

  test('follow a failure down to the child that caused it, and to no job that a log merely names', async () => {
    const { jenkins, ci, scopeOf } = await setUp();
    const cell = jenkins.addBuild('shop/grid/os=linux', 9, { log: 'segfault' });
    const stale = jenkins.addBuild('shop/grid/os=mac', 8);
    const causes = [{ upstreamProject: 'shop/main', upstreamBuild: 1 }];
    jenkins.addBuild('shop/grid', 9, { _class: 'MatrixBuild', runs: [cell, stale], actions: [{ causes }] });
    jenkins.addBuild('payroll', 2, { log: 'salaries' });
    jenkins.addBuild('shop/main', 1, {
      log: 'Build payroll #2 completed: FAILURE\n[10:00:00] Build shop » grid #9 completed: FAILURE\nERROR: shop » grid #9 completed with status FAILURE',
    });
    const scope = scopeOf('shop/main', 1);

    expect((await ci.tools.build_details({}, scope)).failed_children).toMatchObject([
      { job: 'shop/grid/os=linux', number: 9 },
    ]);
    expect(await ci.tools.build_log({ child: 0 }, scope)).toEqual({ text: 'segfault', first_line: 1 });
    await expect(ci.tools.build_log({ child: 1 }, scope)).rejects.toThrow('no failed child');
  });

  test("list a multijob's failed phases and triggered builds", async () => {
    const { jenkins, ci, scopeOf } = await setUp();
    jenkins.addBuild('lint', 3);
    jenkins.addBuild('shop/all', 1, {
      subBuilds: [
        { url: 'job/lint/3/', buildNumber: 3, result: 'FAILURE' },
        { url: 'job/unit/4/', buildNumber: 4, result: null },
      ],
      actions: [
        { triggeredBuilds: [jenkins.addBuild('e2e', 5), jenkins.addBuild('docs', 6, { result: 'SUCCESS' })] },
      ],
    });
    const { failed_children } = await ci.tools.build_details({}, scopeOf('shop/all', 1));
    expect(failed_children.map(({ job }) => job)).toEqual(['lint', 'e2e']);
  });

  test("refuse another connection's event", async () => {
    const { jenkins, ci, scopeOf } = await setUp();
    const scope = scopeOf('shop/main', 1);
    scope.event.source.connection = 'other';
    await expect(ci.tools.build_log({}, scope)).rejects.toThrow('not about a build of the connection "ci"');
    expect(jenkins.server.requests).toEqual([]);
  });
});

describe("a build's description", () => {
  const address = { kind: 'build', build: { job: 'shop/main', number: 1 } };
  const [one, two] = ['1', '2'].map((digit) => ({ address, marker: digit.repeat(32), project, signal }));
  const saying = (text) => ({
    document: (room) => [{ type: 'heading', content: prose(text.slice(0, room)) }],
  });

  test("keeps what is there, and each agent's block, even when they write at once", async () => {
    const { jenkins, ci } = await setUp();
    const build = jenkins.addBuild('shop/main', 1, { description: '<b>v1.2</b> $& more' });
    const { create, update, find, remove } = ci.comments.build;

    const [posted] = await Promise.all([create(one, saying('first')), create(two, saying('other'))]);
    build.description += '\nA note';
    await create(one, saying('again'));
    await update(one, posted, saying(`second $' ${'long '.repeat(1000)}`));

    expect(build.description).toMatch(
      /^<b>v1.2<\/b> \$& more\n\n.*\nsecond \$' long.*\n.*\n\n.*\nother\n.*\nA note$/,
    );
    expect(build.description.length).toBeLessThan(2100);
    expect(await find(one)).toEqual([posted]);
    await remove(one, posted);
    expect(await find(one)).toEqual([]);
    await expect(update(one, posted, saying('third'))).rejects.toThrow(NotFound);
  });

  test('without Run/Update, writing is refused for good', async () => {
    const { jenkins, ci } = await setUp();
    jenkins.addBuild('shop/main', 1);
    jenkins.mayUpdate = false;
    await expect(ci.comments.build.create(one, saying('red'))).rejects.toThrow(Refused);
  });

  test('text can start no tag, entity, link or image, and cannot forge the frame', () => {
    const pieces = fc.constantFrom(...'<>&#![]()/a ', 'Signalbox', 'lt;');
    fc.assert(
      fc.property(fc.array(pieces, { maxLength: 40 }), (parts) => {
        expect(asText(parts.join(''))).not.toMatch(/[<>]|&[#a-z]|!\[|\]\(|\[\/?Signalbox/i);
      }),
      { seed: 1, numRuns: 2000 },
    );
    expect(asText('test_sum[1-2] a && b')).toBe('test_sum[1-2] a && b');
  });
});

test('catch-up finds the builds that ended meanwhile, with the identities of their webhooks', async () => {
  const { jenkins, ci, notified } = await setUp({ deployJobs: 'release' });
  const since = new Date(Date.now() - 60_000);
  jenkins.addBuild('shop/feature%2Fx', 1, { timestamp: since - 5000 });
  jenkins.addBuild('shop/feature%2Fx', 2, {
    timestamp: since - 5000,
    _class: 'hudson.model.FreeStyleBuild',
    duration: 9000,
    actions: [checkout(SHOP, HEAD)],
  });
  jenkins.addBuild('shop/feature%2Fx', 3, { result: 'SUCCESS' });
  jenkins.addBuild('shop/feature%2Fx', 4, { building: true });
  jenkins.addBuild('release', 1, { result: 'SUCCESS', actions: [checkout(SHOP, HEAD)] });
  jenkins.addBuild('payroll/main', 1);

  const missed = [];
  for await (const translation of ci.missed(since, [project], signal)) missed.push(translation);

  expect(missed).toMatchObject([
    {
      identity: notified('shop/feature%2Fx', 2, { scm: { commit: HEAD } }).identity,
      event: { refs: { commit: HEAD } },
    },
    { identity: notified('shop/feature%2Fx', 3, { status: 'SUCCESS' }).identity },
    { identity: notified('release', 1, { status: 'SUCCESS' }).identity, event: { type: 'deployment' } },
  ]);
  expect(jenkins.server.requests.filter(({ url }) => url.includes('payroll'))).toEqual([]);
});

test('a Pipeline that was made again, and counts from 1, gives new events', async () => {
  const { notified } = await setUp();
  expect(notified('shop/x', 1, { queue_id: 900 }).identity).not.toEqual(notified('shop/x', 1).identity);
});

test('the check names a wrong token, and a project whose jobs cannot be seen', async () => {
  const { jenkins, ci } = await setUp();
  jenkins.addBuild('shop/main', 1);
  expect(await ci.check([project, { ...project, name: 'typo', jenkinsJobs: ['shp/**'] }])).toMatchObject([
    { ok: true },
    { subject: 'jobs of shop', ok: true },
    { subject: 'jobs of typo', ok: false, detail: expect.stringContaining('Job/Read') },
  ]);
  expect(await (await setUp({ token: 'wrong' })).ci.check([])).toMatchObject([
    { ok: false, detail: expect.stringContaining('401') },
  ]);
});

test('discovery lists jobs with their repositories, and a multibranch project once', async () => {
  const { jenkins, ci } = await setUp();
  jenkins.multibranch.add('team/shop');
  for (const job of ['team/shop/main', 'team/shop/PR-1', 'nightly'])
    jenkins.addBuild(job, 1, { actions: [checkout(SHOP, HEAD)] });
  expect((await ci.discover()).jobs).toEqual([
    { name: 'team/shop/*', repositoryUrls: [SHOP] },
    { name: 'nightly', repositoryUrls: [SHOP] },
  ]);
});

describe('running a build again', () => {
  const JOB = 'shop/PR-5';
  const property = [{}, { parameterDefinitions: [{ name: 'SUITE' }] }];

  async function failedBuild(actions: object[] = [mergeRevision(HEAD, GREEN)]) {
    const { jenkins, ci, scopeOf } = await setUp();
    jenkins.addBuild(JOB, 1, { actions });
    const rerun = (refs = {}, build = {}) => {
      const scope = scopeOf(JOB, 1, build);
      Object.assign(scope.event.refs, { commit: HEAD, pull_request: { number: 5, head_commit: HEAD } }, refs);
      return ci.tools.rerun_build({}, scope);
    };
    return { jenkins, rerun, job: jenkins.jobs.get(JOB) };
  }

  test('gives it the same parameters, and starts it once', async () => {
    const given = parameters({ SUITE: 'a&b=c ü', FAST: false, NOTE: '' });
    const { jenkins, rerun, job } = await failedBuild([{ revision: { pullHash: HEAD } }, given]);
    job.property = property;
    expect(await rerun()).toEqual({ started: true });
    expect(await rerun()).toEqual({ started: false });
    job.inQueue = false;
    jenkins.addBuild(JOB, 2, { result: null, building: true });
    expect(await rerun()).toEqual({ started: false });
    expect(jenkins.started).toEqual([
      { job: JOB, parameters: { SUITE: 'a&b=c ü', FAST: 'false', NOTE: '' } },
    ]);
  });

  test.each([undefined, property])(
    'starts one that had no parameters, in a job with %j',
    async (property) => {
      const { jenkins, rerun, job } = await failedBuild();
      job.property = property;
      await rerun();
      expect(jenkins.started).toEqual([{ job: JOB, parameters: {} }]);
    },
  );

  test('is refused where other code might be built, or with other parameters', async () => {
    const { jenkins, rerun } = await failedBuild();
    for (const pull_request of [{ number: 5, head_commit: GREEN }, { number: 5 }, undefined])
      await expect(rerun({ pull_request })).rejects.toThrow('not the head');
    await expect(rerun({}, { status: 'SUCCESS' })).rejects.toThrow('has passed');
    expect(jenkins.started).toEqual([]);

    await expect((await failedBuild([checkout(SHOP, HEAD)])).rerun()).rejects.toThrow('multibranch');
    const secret = await failedBuild([mergeRevision(HEAD, GREEN), parameters({ KEY: undefined })]);
    await expect(secret.rerun()).rejects.toThrow('"KEY"');
  });

  test('needs a token with the right to build', async () => {
    const { jenkins, rerun } = await failedBuild();
    jenkins.mayBuild = false;
    await expect(rerun()).rejects.toThrow(Refused);
    expect((await setUp({ user: undefined, token: undefined })).ci.tools.rerun_build).toBeUndefined();
  });
});
