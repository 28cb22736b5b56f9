import { beforeAll, expect, test } from 'vitest';
import { startGitHub } from '../../cli/demo/stand-ins/github.ts';
import { kitAgent, recordsOf, SECRET, TestHub } from '../support/hub.ts';
import { cleanUp } from '../support/scratch.ts';

const TOKEN = 'stand-in-token';
const [OLD, NEW, STRANGE] = ['1', '2', '3'].map((digit) => digit.repeat(40));

const agent = kitAgent(
  `const { entries } = await hub.call('history', { type: 'test_result', job: event.refs.build.job });
   return {
     title: event.refs.build.job + ' ' + event.refs.build.number + ' ' + event.result,
     all_clear: event.result === 'passed' && !event.parts,
     provisional: event.result === 'passed' && !!event.parts,
     silent: event.result === 'aborted',
     summary: 'internal detail, ' + entries.length + ' earlier, ' + (hub.has('open_pull_request') ? 'trusted' : 'untrusted'),
   };`,
  { handles: ['test_result'], needs: ['history', 'open_pull_request'] },
);

let github: Awaited<ReturnType<typeof startGitHub>>;
let hub: TestHub;

beforeAll(async () => {
  const repositories = {
    'acme/shop': { maintainers: ['dana'] },
    'acme/site': { isPrivate: false },
    'acme/busy': {},
  };
  github = await startGitHub({ token: TOKEN, repositories });
  cleanUp(github.close);
  const project = (name: string, more = {}) => ({
    repo: { url: './unused', forge: 'code', name: `acme/${name}` },
    jenkinsJobs: `${name}/**`,
    ...more,
  });
  hub = await TestHub.start(
    {
      publicUrl: 'https://signalbox.internal',
      connections: {
        ci: { type: 'jenkins', webhookSecret: SECRET },
        code: { type: 'github', url: github.url, token: TOKEN, webhookSecret: SECRET },
      },
      projects: {
        shop: project('shop'),
        site: project('site', { uploadSecret: 'site-upload-secret' }),
        busy: project('busy', { limits: { repliesPerHour: 2 } }),
      },
      agents: { mine: { module: './mine.mjs' } },
      defaultRoutes: false,
      catchUp: { window: '0s' },
      routes: [{ id: 'builds', on: 'test_result', agent: 'mine' }],
    },
    { 'mine.mjs': agent },
  );
});

const junit = (result: string) =>
  `<testsuite><testcase name="a">${result === 'red' ? '<failure/>' : ''}</testcase></testsuite>`;

function open(name = 'shop', details = {}) {
  const repository = github.repository(`acme/${name}`);
  const pull = repository.openPull({ commits: [OLD], ...details });
  const target = (job: string, number: number, commit: string) =>
    `ci/junit?job=${name}/${pull.number}/${job}&build=${number}&commit=${commit}&pr=${pull.number}`;
  return {
    pull,
    target,
    build: (job: string, number: number, result: string, commit = OLD) =>
      hub.send(target(job, number, commit), junit(result)),
    say: (user: string, text: string) =>
      hub.send('code', github.events.comment(repository, pull, repository.text(user, text)), {
        authorization: `Bearer ${SECRET}`,
        'x-github-event': 'issue_comment',
      }),
    comments: () => pull.comments.map(({ body }) => body),
  };
}

const whySkipped = (trace: any) => recordsOf(trace, 'skipped')[0]?.reason;

test('a green build says nothing, until there is a red one to turn green', async () => {
  const { build, comments } = open();

  expect(whySkipped(await build('unit', 1, 'green'))).toContain('no earlier comment');
  expect(comments()).toEqual([]);

  const { trace_id } = await build('unit', 2, 'red');
  expect(comments()).toEqual([expect.stringContaining('unit 2 failed')]);
  expect(comments()[0]).toContain(`https://signalbox.internal/traces/${trace_id}`);

  await build('unit', 3, 'green');
  expect(comments()).toEqual([expect.stringContaining('unit 3 passed')]);
  expect(comments()[0]).not.toContain('failed');
});

test("a provisional report starts no comment, and gives way to its build's next", async () => {
  const { build, target, comments } = open();
  const waiting = (number: number) =>
    hub.send(`${target('unit', number, OLD)}&parts=2&part=fast`, junit('green'));

  expect(whySkipped(await waiting(1))).toContain('no earlier comment');
  await build('unit', 2, 'red');
  const { trace_id } = await waiting(3);
  expect(comments()).toEqual([expect.stringContaining(trace_id)]);
  await build('unit', 3, 'green');
  expect(comments()).toEqual([expect.not.stringContaining(trace_id)]);
});

test('a report that changes nothing in a comment causes no edit', async () => {
  const { target, comments } = open();
  const part = (name: string, result: string) =>
    hub.send(`${target('unit', 1, OLD)}&part=${name}`, junit(result));
  const edits = () => github.requests.filter(({ method }) => method === 'PATCH').length;
  await part('fast', 'red');
  const before = edits();

  await part('slow', 'green');
  expect(edits()).toBe(before);
  const { trace_id } = await part('slowest', 'red');
  expect(comments()).toEqual([expect.stringContaining(trace_id)]);
});

test('a green job never hides a red one', async () => {
  const { build, comments } = open();

  await Promise.all([build('lint', 1, 'green'), build('unit', 1, 'red'), build('docs', 1, 'green')]);
  await build('lint', 2, 'green');

  expect(comments()).toEqual([expect.stringMatching(/unit 1 failed[\s\S]*lint 2 passed/)]);
});

test('neither a late build nor a rebuild of an older commit replaces a newer report', async () => {
  const { build, comments } = open('shop', { commits: [OLD, NEW] });
  await build('unit', 5, 'red', NEW);

  expect(whySkipped(await build('unit', 4, 'green', OLD))).toContain('newer report');
  expect(whySkipped(await build('unit', 6, 'green', OLD))).toContain('newer report');

  expect(comments()).toEqual([expect.stringContaining('unit 5 failed')]);
});

test('a backlog skips only the builds that a later verdict on the same pull request replaces', async () => {
  const [one, other] = [open(), open()];
  const upload = ({ pull }, number: number, result: string, more = '') =>
    hub.post(
      `ci/junit?job=shop/shared&build=${number}&commit=${OLD}&pr=${pull.number}${more}`,
      junit(result),
    );
  await hub.api('POST', '/routes/builds/pause', {});
  const receipts = [
    await upload(one, 1, 'red'),
    await upload(one, 2, 'red'),
    await upload(other, 3, 'red'),
    await upload(one, 4, 'green', '&result=ABORTED'),
  ];
  await expect.poll(async () => (await hub.api('GET', '/routes')).routes[0].pending_runs).toBe(4);
  await hub.api('POST', '/routes/builds/resume', {});

  const traces = await Promise.all(receipts.map(({ trace_id }) => hub.settled(trace_id)));

  expect(traces.map((trace) => recordsOf(trace, 'report').length)).toEqual([0, 1, 1, 1]);
  expect(one.comments()).toEqual([expect.stringContaining('shared 2 failed')]);
  expect(other.comments()).toEqual([expect.stringContaining('shared 3 failed')]);
});

test('a build whose pull request only the forge knows outwaits an outage', async () => {
  const commit = '4'.repeat(40);
  const { comments } = open('shop', { commits: [commit], branch: 'outage' });
  github.fault = () => '502-before-storing';
  const { trace_id } = await hub.post(
    `ci/junit?job=shop/outage&build=1&commit=${commit}&branch=outage`,
    junit('red'),
  );
  await expect
    .poll(async () => recordsOf(await hub.api('GET', `/traces/${trace_id}`), 'failure').length)
    .toBeGreaterThan(3);

  github.fault = () => undefined;

  await hub.settled(trace_id);
  expect(comments()).toEqual([expect.stringContaining('outage 1 failed')]);
});

test('a comment that someone deleted is written again, once', async () => {
  const { build, pull, comments } = open();
  await build('unit', 1, 'red');
  pull.comments.length = 0;

  await build('unit', 2, 'red');

  expect(comments()).toEqual([expect.stringContaining('unit 2 failed')]);
});

test('a comment that the forge stores long after its 502 is neither left as a double nor left red', async () => {
  const [stillRed, nowGreen] = [open(), open()];
  const lost = new Map<string, string>();
  const pathOf = ({ pull }) => `/repos/acme/shop/issues/${pull.number}/comments`;
  github.fault = ({ method, path, json }: any) => {
    if (method !== 'POST' || (lost.has(path) && path === pathOf(stillRed))) return undefined;
    lost.set(path, json.body);
    return '502-before-storing';
  };
  const traces = [stillRed.build('unit', 1, 'red'), nowGreen.build('unit', 1, 'red')];
  await expect.poll(() => lost.size).toBe(2);
  const { trace_id } = await hub.post(nowGreen.target('unit', 2, OLD), junit('green'));
  await expect
    .poll(async () => whySkipped(await hub.api('GET', `/traces/${trace_id}`)))
    .toContain('all is well');
  await expect.poll(stillRed.comments).toHaveLength(1);

  const [kept] = stillRed.pull.comments;
  for (const thread of [stillRed, nowGreen])
    thread.pull.comments.push({
      ...kept,
      id: 1_000_000 + thread.pull.number,
      body: lost.get(pathOf(thread)),
    });

  await Promise.all([...traces, hub.settled(trace_id)]);
  github.fault = () => undefined;
  expect(stillRed.pull.comments).toEqual([kept]);
  expect(nowGreen.comments()).toEqual([expect.stringContaining('unit 2 passed')]);
});

test('an upload for a commit that is not in the pull request, or for none that exists, posts nothing', async () => {
  const { build, comments } = open();

  const forged = await build('unit', 1, 'red', STRANGE);
  const invented = await hub.send(`ci/junit?job=shop/invented&build=1&commit=${OLD}&pr=9999`, junit('red'));

  for (const trace of [forged, invented])
    expect(recordsOf(trace, 'report')[0].undeliverable).toEqual([expect.stringContaining('did not confirm')]);
  expect(comments()).toEqual([]);
});

test("an upload secret speaks only for its own project's uploads", async () => {
  const headers = { authorization: 'Bearer site-upload-secret' };

  expect(await hub.post('ci/junit?job=site/main&build=1', junit('green'), headers)).toMatchObject({
    status: 202,
  });
  for (const target of ['ci/junit?job=shop/main&build=1', 'ci/junit?job=other&build=1', 'ci']) {
    expect(await hub.post(target, junit('green'), headers)).toMatchObject({ status: 401 });
  }
});

test('a public pull request gets the verdict, and no detail or link', async () => {
  const { build, comments } = open('site');

  await build('unit', 1, 'red');

  expect(comments()).toEqual([expect.stringContaining('unit 1 failed')]);
  expect(comments()[0]).not.toContain('internal');
});

test("a fork's commit is untrusted and no history, until a maintainer allows that very commit", async () => {
  const { build, say, pull } = open('shop', { fromFork: true, commits: [STRANGE] });
  const summary = async (number: number, commit = STRANGE) =>
    recordsOf(await build('unit', number, 'red', commit), 'report')[0].report.summary;
  await summary(1);
  expect(whySkipped(await say('mallory', `/signalbox allow ${STRANGE}`))).toContain('may not push');
  expect(whySkipped(await say('dana', '/signalbox allow 3333333'))).toContain('in full');
  expect(whySkipped(await open('shop').say('dana', `/signalbox allow ${STRANGE}`))).toContain(
    'not in this pull',
  );
  expect(await summary(2)).toBe('internal detail, 0 earlier, untrusted');

  await say('dana', `/signalbox allow ${STRANGE}`);
  expect(await summary(3)).toBe('internal detail, 2 earlier, trusted');

  pull.commits.push(NEW);
  expect(await summary(4, NEW)).toContain('untrusted');
});

test('a maintainer can mute a thread, and unmute it', async () => {
  const { build, say, comments } = open();
  await say('mallory', '/signalbox mute');
  await build('unit', 1, 'red');

  await say('dana', '/signalbox mute');
  expect(whySkipped(await build('unit', 2, 'red'))).toContain('muted');
  const refusal = expect.stringContaining('Only people who may push');
  expect(comments()).toEqual([refusal, expect.stringContaining('unit 1 failed')]);

  await say('dana', '/signalbox unmute');
  await build('unit', 3, 'green');
  expect(comments()).toEqual([refusal, expect.stringContaining('unit 3 passed')]);
});

test('edits of one comment are capped, and the trace says so', async () => {
  const { build, target, comments } = open('busy');
  for (const number of [1, 2, 3]) await build('unit', number, 'red');

  const { trace_id } = await hub.post(target('unit', 4, OLD), junit('red'));

  await expect
    .poll(async () => recordsOf(await hub.api('GET', `/traces/${trace_id}`), 'deferred'))
    .toMatchObject([{ reason: 'limits.repliesPerHour is reached' }]);
  expect(comments()).toEqual([expect.stringContaining('unit 3 failed')]);
});
