import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { BadInput } from '../../schemas/errors.ts';
import { notification } from '../../test/support/jenkins.ts';
import jenkins from './index.ts';
import { jobAt, jobNamed } from './jobs.ts';

const [HEAD, MERGE] = ['a'.repeat(40), 'b'.repeat(40)];
const RED = '<testsuite><testcase name="a"><failure/></testcase><testcase name="b"/></testsuite>';
const GREEN = '<testsuite><testcase name="c"/></testsuite>';

const deployJobs = [
  'shop/release',
  { job: 'ops/deploy-*', service: 'checkout', parameters: { environment: 'TARGET', commit: 'SHA' } },
];
const { receiver } = jenkins.connect(jenkins.settings.parse({ deployJobs }), { name: 'ci' });

async function post(body, { endpoint = undefined, query = {}, headers = {} } = {}) {
  const text = typeof body === 'string' || Buffer.isBuffer(body) ? body : JSON.stringify(body);
  return receiver.translate({ endpoint, query, headers, body: Buffer.from(text) });
}
const notify = (job, build = {}) => post(notification(job, 7, build));
const upload = (body, query = {}) =>
  post(body, { endpoint: 'junit', query: { job: 'shop/main', build: '7', ...query } });
const deploy = (body, query = {}) => post(body, { endpoint: 'deployment', query });

async function multipart(files, fields = {}) {
  const form = new FormData();
  for (const [name, value] of Object.entries(fields)) form.append(name, value);
  for (const [name, text] of Object.entries(files)) form.append('file', new Blob([text]), name);
  return Buffer.from(await new Response(form).arrayBuffer());
}

afterEach(() => vi.useRealTimers());

describe('a notification', () => {
  test('becomes a test result, ordered by its build number', async () => {
    const { event } = await notify('team/shop/main', {
      status: 'UNSTABLE',
      scm: { url: 'https://bot:pass@example.com/acme/shop.git', branch: 'origin/main', commit: HEAD },
      log: '\u001b[8mha:AAAA\u001b[0m[Pipeline] sh',
      test_summary: { total: 9, failed: 1, skipped: 2, failed_tests: ['a.b.Cart.adds[1.5]'] },
    });
    expect(event).toMatchObject({
      type: 'test_result',
      title: 'team/shop/main #7 failed: 1 of 9 tests',
      result: 'failed',
      series: { key: 'team/shop/main', order: 7 },
      refs: { repository: 'https://example.com/acme/shop.git', branch: 'main', commit: HEAD },
      tests: { total: 9, failures: [{ class_name: 'a.b.Cart', name: 'adds[1.5]' }] },
      log: '[Pipeline] sh',
    });
  });

  test('all phases with one outcome are one event, and green then red are two', async () => {
    const identity = async (phase, status) => (await notify('shop', { phase, status })).identity;
    expect(await identity('COMPLETED', 'UNSTABLE')).toEqual(await identity('FINALIZED', 'FAILURE'));
    expect(await identity('FINISHED', 'SUCCESS')).toEqual(await identity('FINALIZED', 'SUCCESS'));
    expect(await identity('COMPLETED', 'SUCCESS')).not.toEqual(await identity('FINALIZED', 'FAILURE'));
  });

  test.each([{ phase: 'QUEUED' }, { phase: 'STARTED' }, { phase: 'COMPLETED', status: undefined }])(
    'of an unfinished build is ignored with a reason (%j)',
    async (build) =>
      expect(await notify('shop', build)).toEqual({ ignored: expect.stringContaining('build') }),
  );

  test.each([
    ['shop/PR-123', {}, 123],
    ['shop/PR-123-merge', {}, 123],
    ['shop/MR-45', {}, 45],
    ['shop', { parameters: { ghprbPullId: '6' } }, 6],
    ['shop', { parameters: { gitlabMergeRequestIid: 8 } }, 8],
    ['shop', { scm: { branch: 'origin/pr/9/merge' } }, 9],
    ['shop/PR-123-fix-typo', {}, undefined],
  ])('finds the pull request of %s %j', async (job, build, number) => {
    expect((await notify(job, build)).event.refs.pull_request).toEqual(number && { number });
  });

  test("prefers the pull request's head to the merge that was built", async () => {
    const { event } = await notify('shop', {
      scm: { commit: MERGE },
      parameters: { ghprbActualCommit: HEAD },
    });
    expect(event.refs.commit).toBe(HEAD);
  });

  test.each([
    [{}, { 'ce-type': 'org.jenkinsci.job.completed' }, /CloudEvents/],
    [{ displayName: 'a', build: { queueId: 1, phase: 'STARTED' } }, {}, /CloudEvents/],
    [RED, {}, /\/junit/],
    [{ hello: 1 }, {}, /not a Jenkins notification: build/],
    [{ build: { number: 1, status: 'SUCCESS' } }, {}, /names no job/],
    [notification('shop', 1, { status: 'PURPLE' }), {}, /build.status/],
  ])('that cannot be read is refused by name (%#)', async (body, headers, cause) => {
    await expect(post(body, { headers })).rejects.toThrow(cause);
    await expect(post(body, { headers })).rejects.toThrow(BadInput);
  });
});

describe("a job's URL", () => {
  test.each([
    ['job/shop/job/feature%252Fx/7/', 'shop/feature%2Fx', 'job/shop/job/feature%252Fx/'],
    ['job/shop/job/feature%2Fx/7/', 'shop/feature%2Fx', 'job/shop/job/feature%2Fx/'],
    ['https://elsewhere.example/ci/view/job/job/my%20app/7/', 'my app', 'job/my%20app/'],
    ['job/grid/./os=linux/7/', 'grid/os=linux', 'job/grid/os=linux/'],
    ['job/job/job/100%/7/', 'job/100%', 'job/job/job/100%/'],
    ['job/shop/doDelete?x=/7/', 'shop', 'job/shop/'],
  ])('%s names %s', (url, name, path) => expect(jobAt(url)).toEqual({ name, path }));

  test('any name survives the way through a URL', () => {
    const part = fc.string({ unit: 'grapheme', minLength: 1 }).filter((text) => !/\/|^\.\.?$/.test(text));
    fc.assert(
      fc.property(fc.array(part, { minLength: 1 }), (parts) => {
        const job = jobNamed(parts.join('/'));
        expect(jobAt(`${job.path}7/`)).toEqual(job);
      }),
      { seed: 1 },
    );
  });
});

describe('an upload', () => {
  test('names its pull request by number alone', async () => {
    const { event } = await upload(RED, { pr: '12', commit: HEAD.toUpperCase(), branch: 'origin/fix' });
    expect(event).toMatchObject({
      result: 'failed',
      tests: { total: 2 },
      refs: { commit: HEAD, branch: 'fix' },
    });
    expect(event.refs.pull_request).toEqual({ number: 12 });
  });

  test.each(['', 'null', '$CHANGE_ID', ' '])('takes %j for a variable that was not set', async (unset) => {
    expect(await upload(RED, { pr: unset, commit: unset, branch: unset, result: unset })).toEqual(
      await upload(RED),
    );
  });

  test('is the same event raw and as multipart, and another part of its build with other files', async () => {
    const [raw, wrapped, other] = [
      await upload(RED),
      await upload(await multipart({ 'a.xml': RED })),
      await upload(GREEN),
    ];
    expect(wrapped).toEqual(raw);
    expect(other.identity).not.toEqual(raw.identity);
    expect(other.event.series).toEqual({
      ...raw.event.series,
      part: expect.not.stringMatching(raw.event.series.part),
    });
  });

  test('adds up many files, and takes its fields from the form too', async () => {
    const body = await multipart(
      { 'a.xml': RED, 'b.xml': GREEN },
      { job: 'shop/main', build: '3', report: GREEN },
    );
    const { event } = await post(body, { endpoint: 'junit' });
    expect(event).toMatchObject({ tests: { total: 4, failed: 1 }, series: { order: 3 } });
  });

  test('a red build stays red with a green report, and a red report with a green build', async () => {
    expect((await upload(GREEN, { result: 'FAILURE' })).event.result).toBe('failed');
    expect((await upload(RED, { result: 'SUCCESS' })).event.result).toBe('failed');
    expect((await upload(GREEN)).event.result).toBe('passed');
  });

  test("is about the pull request's own commit, and says what was tested, where, and in how many parts", async () => {
    const { event } = await upload(RED, {
      commit: MERGE,
      head: HEAD,
      parts: '3',
      url: 'https://me:pw@ci.test/7',
    });
    expect(event).toMatchObject({
      refs: { commit: HEAD },
      merge_commit: MERGE,
      parts: 3,
      url: 'https://ci.test/7',
    });
    await expect(upload(RED, { url: 'javascript:alert(1)' })).rejects.toThrow(/url/);
    await expect(upload(RED, { parts: '0' })).rejects.toThrow(/parts/);
  });

  test('is a copy when it is packed, and another part when it is named so', async () => {
    expect(await upload(gzipSync(RED))).toEqual(await upload(RED));
    expect((await upload(RED, { part: 'linux' })).identity).not.toEqual((await upload(RED)).identity);
  });

  test('may be a log alone, which is green only if the pipeline or the log says so', async () => {
    const withLog = async (log, query = {}) =>
      (await upload(await multipart({}, { log: new Blob([log]) }), query)).event;
    expect(await withLog(gzipSync('\x1b[31mno space\r\n'))).toMatchObject({
      result: 'failed',
      log: 'no space\n',
      tests: undefined,
    });
    expect((await withLog('built', { result: 'SUCCESS' })).result).toBe('passed');
    expect((await withLog('built\nFinished: SUCCESS\n')).result).toBe('passed');
  });

  test('takes a repeated test for a retry, unless nothing else explains a red build', async () => {
    const repeated = RED.replace('"b"', '"a"');
    expect((await upload(repeated, { result: 'SUCCESS' })).event).toMatchObject({
      result: 'passed',
      tests: { total: 1, flaky: [{ name: 'a' }] },
    });
    expect((await upload(repeated, { result: 'FAILURE' })).event.tests).toMatchObject({
      failed: 1,
      flaky: [],
    });
  });

  test('finds a branch with a slash although the query lost its escaping', async () => {
    const { event } = await upload(RED, { job: 'shop/feature/x', branch: 'feature/x' });
    expect(event.refs.build).toMatchObject({
      job: 'shop/feature%2Fx',
      path: 'job/shop/job/feature%252Fx/7/',
    });
  });

  test('says what is wrong with the query or with which file', async () => {
    await expect(upload(RED, { job: 'null' })).rejects.toThrow('job: is missing');
    await expect(upload(RED, { job: 'shop/../other' })).rejects.toThrow('job: is not the full name');
    await expect(upload(RED, { build: 'seven' })).rejects.toThrow('build: is not a number');
    await expect(upload(await multipart({ 'a.xml': RED, 'b.xml': '<testsuite>' }))).rejects.toThrow(
      /^b.xml: .*cut short/,
    );
    await expect(upload(await multipart({}, { a: 'b' }))).rejects.toThrow('holds no file');
  });

  test('a multipart body that is cut anywhere is refused', async () => {
    const body = await multipart({ 'a.xml': GREEN, 'b.xml': RED });
    for (let end = 0; end < body.length - 4; end++)
      await expect(upload(body.subarray(0, end)), `cut at ${end}`).rejects.toThrow(BadInput);
  });
});

describe('a deployment', () => {
  test('comes from a successful build of a deploy job, and a failed one stays a test result', async () => {
    const { event } = await notify('shop/release', { status: 'SUCCESS', scm: { commit: HEAD } });
    expect(event).toMatchObject({
      type: 'deployment',
      environment: 'production',
      production: true,
      refs: { commit: HEAD },
    });
    expect((await notify('shop/release')).event.type).toBe('test_result');
  });

  test("takes its environment and commit from the job's parameters", async () => {
    const build = { status: 'SUCCESS', scm: { commit: MERGE }, parameters: { TARGET: 'preprod', SHA: HEAD } };
    expect((await notify('ops/deploy-web', build)).event).toMatchObject({
      title: 'Deployed checkout aaaaaaa to preprod',
      production: false,
      refs: { commit: HEAD, service: 'checkout' },
    });
  });

  test('can be posted as JSON, as a form or in the query', async () => {
    const fields = { service: 'checkout', commit: HEAD, environment: 'prod-eu', time: 1_772_359_200 };
    const posted = await deploy(fields);
    expect(posted.event).toMatchObject({ production: true, timestamp: '2026-03-01T10:00:00.000Z' });
    expect(await deploy(String(new URLSearchParams(fields)))).toEqual(posted);
    expect(await deploy('', { ...fields, time: '2026-03-01T11:00:00+01:00' })).toEqual(posted);
    await expect(deploy({ service: 'checkout' })).rejects.toThrow('give the commit or the version');
  });

  test('posted again at once is a copy, and later a rollback', async () => {
    vi.useFakeTimers({ now: 0 });
    const first = await deploy({ version: '1.2' });
    vi.advanceTimersByTime(5000);
    expect(await deploy({ version: '1.2' })).toEqual(first);
    vi.advanceTimersByTime(3_600_000);
    expect((await deploy({ version: '1.2' })).identity).not.toEqual(first.identity);
  });
});
