import { beforeAll, expect, test } from 'vitest';
import { kitAgent, recordsOf, SECRET, TestHub } from '../support/hub.ts';
import { checkout, notification, startJenkins } from '../support/jenkins.ts';

const COMMIT = 'a'.repeat(40);
const UPLOAD = { authorization: 'Bearer shop-upload-secret' };
const report = (name: string) => `<testsuite><testcase name="${name}"><failure/></testcase></testsuite>`;

const AGENT = kitAgent(
  `const cause = event.tests?.failures[0]?.name ?? (await hub.call('build_log', {})).text;
   return { title: [event.result, cause, event.refs.commit].join(' '), all_clear: event.result === 'passed' };`,
  { handles: ['test_result'], needs: ['build_log'] },
);

let hub: TestHub;
let jenkins: Awaited<ReturnType<typeof startJenkins>>;

beforeAll(async () => {
  jenkins = await startJenkins();
  hub = await TestHub.start(
    {
      connections: {
        ci: { type: 'jenkins', webhookSecret: SECRET, deployJobs: 'shop/release', ...jenkins.settings },
      },
      projects: { shop: { jenkinsJobs: ['shop/**'], uploadSecret: 'shop-upload-secret', encoding: 'gbk' } },
      agents: { mine: { module: './mine.mjs' } },
      defaultRoutes: false,
      routes: [{ on: 'test_result', agent: 'mine' }],
    },
    { 'mine.mjs': AGENT },
  );
});

test('a failed build of a branch with a slash gets one verdict beside its description, as text', async () => {
  const job = 'shop/feature%2Fx';
  const build = jenkins.addBuild(job, 3, {
    description: 'Release 1.2',
    log: 'cannot find <vector>',
    actions: [checkout('https://example.com/acme/shop.git', COMMIT)],
  });
  const basic = { authorization: `Basic ${btoa(`jenkins:${SECRET}`)}` };

  expect(await hub.post('ci', notification(job, 3, { phase: 'STARTED' }), basic)).toMatchObject({
    status: 200,
  });
  const { trace_id } = await hub.send('ci', notification(job, 3, { phase: 'COMPLETED' }), basic);
  expect(await hub.post('ci', notification(job, 3), basic)).toEqual({
    status: 202,
    trace_id,
    duplicate: true,
  });

  expect(build.description).toMatch(
    new RegExp(`^Release 1.2\n\n.*\nfailed cannot find ‹vector› ${COMMIT}\n`),
  );
  expect(build.description).toContain(trace_id);
});

test('a green build says nothing, until it turns red after all', async () => {
  const build = jenkins.addBuild('shop/late', 1);
  await hub.send('ci', notification('shop/late', 1, { phase: 'COMPLETED', status: 'SUCCESS' }));
  expect(build.description).toBeNull();
  await hub.send('ci', notification('shop/late', 1));
  expect(build.description).toContain('failed');
});

test('a write that Jenkins stored but answered with 502 is not doubled', async () => {
  const build = jenkins.addBuild('shop/shaky', 1);
  const { respond } = jenkins.server;
  jenkins.server.respond = (request) => {
    const answer = respond(request);
    if (request.method !== 'POST') return answer;
    jenkins.server.respond = respond;
    return { status: 502 };
  };
  await hub.send('ci', notification('shop/shaky', 1));
  expect(build.description.match(/\[Signalbox /g)).toHaveLength(1);
});

test('uploads from parallel stages add up, whatever content type they claim', async () => {
  const build = jenkins.addBuild('shop/main', 8, { building: true, result: null });
  const target = 'ci/junit?job=shop/main&build=8&commit=&branch=main&pr=null';
  const form = new FormData();
  form.append('file', new Blob([report('in_browser')]), 'e2e.xml');

  await hub.send(target, report('in_unit'), {
    ...UPLOAD,
    'content-type': 'application/x-www-form-urlencoded',
  });
  await hub.send(target, form, UPLOAD);
  await hub.send(target, '<testsuite><testcase/></testsuite>', {
    ...UPLOAD,
    'content-type': 'application/json',
  });

  expect(build.description).toMatch(/in_unit.*in_browser/s);
});

test("an upload secret speaks only for its own project's jobs, and a secret in the query for nothing", async () => {
  expect(await hub.post('ci/junit?job=payroll&build=1', report('a'), UPLOAD)).toMatchObject({ status: 401 });
  expect(await hub.post('ci', notification('shop/main', 1), UPLOAD)).toMatchObject({ status: 401 });
  expect(await hub.post(`ci?token=${SECRET}`, notification('shop/main', 1), {})).toMatchObject({
    status: 401,
  });
});

test("a wrong secret, which the plugin never shows, is in the hub's log once", async () => {
  for (const number of [1, 2])
    await hub.post('ci', notification('shop/main', number), {
      authorization: `Basic ${btoa('jenkins:typo')}`,
    });
  await expect.poll(() => hub.output.match(/A webhook was refused/g)).toHaveLength(1);
});

test('a report that is cut short gets a 400 that says so', async () => {
  expect(await hub.post('ci/junit?job=shop/main&build=9', report('a').slice(0, -5))).toEqual({
    status: 400,
    error: expect.stringContaining('cut short'),
  });
});

test('a plain POST reports a deployment', async () => {
  const trace = await hub.send('ci/deployment', { job: 'shop/main', build: 8, commit: COMMIT }, UPLOAD);
  expect(recordsOf(trace, 'event')[0].event).toMatchObject({
    type: 'deployment',
    project: 'shop',
    production: true,
  });
});

test("a Pipeline's deployment gets its commit, and is recorded even if Jenkins cannot say", async () => {
  jenkins.addBuild('shop/release', 1, { actions: [checkout('https://example.com/acme/shop.git', COMMIT)] });
  const deployed = async (number: number) =>
    recordsOf(await hub.send('ci', notification('shop/release', number, { status: 'SUCCESS' })), 'event')[0]
      .event;

  expect(await deployed(1)).toMatchObject({ type: 'deployment', refs: { commit: COMMIT } });
  expect(await deployed(2)).toMatchObject({ type: 'deployment', refs: { build: { number: 2 } } });
});

test("an upload's report and log are read in the project's encoding", async () => {
  const gbk = (text: string) => new Blob([Buffer.from(text.replace('订单', '\xb6\xa9\xb5\xa5'), 'latin1')]);
  const form = new FormData();
  form.append('file', gbk(report('订单')), 'report.xml');
  form.append('log', gbk('no 订单'), 'console.log');
  const trace = await hub.send('ci/junit?job=shop/zh&build=1', form, UPLOAD);
  expect(recordsOf(trace, 'event')[0].event).toMatchObject({
    log: 'no 订单\n',
    tests: { failures: [{ name: '订单' }] },
  });
});
