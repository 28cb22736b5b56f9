import { afterEach, beforeAll, describe, expect, test } from 'vitest';
import { awaitAnswer } from '../../editor/server/assist/hub-answers.ts';
import { HubSession } from '../../editor/server/hub/session.ts';
import { TestRepository } from '../support/git.ts';
import { gitHubHosting } from '../support/github.ts';
import { kitAgent, recordsOf, SECRET, TestHub } from '../support/hub.ts';
import { testJira } from '../support/jira.ts';

const TOKEN = 'token-for-tests';
const COUNTER = kitAgent(
  `const { entries } = await hub.call('history', { type: 'test_result', commit: event.refs.commit });
   return { title: 'Build ' + event.refs.build.number + ' of ' + entries.length };`,
  { handles: ['test_result'], needs: ['history'], constraints: { on_request: true } } as any,
);

const PATCH =
  'diff --git a/NOTE b/NOTE\nnew file mode 100644\n--- /dev/null\n+++ b/NOTE\n@@ -0,0 +1 @@\n+Mended\n';
const PROPOSER = kitAgent(
  `const change = { rev: event.refs.commit, title: 'Mend ' + event.title, patch: ${JSON.stringify(PATCH)} };
   return { title: 'Opened ' + (await hub.call('propose_change', change)).number };`,
  { name: 'proposer', handles: ['test_result'], needs: ['propose_change'] } as any,
);

let hub: TestHub, github: any, jira: any, hosted: any, repo: TestRepository;

beforeAll(async () => {
  repo = new TestRepository({
    files: {
      'src/cart.js': 'export const cartTotal = () => 0;\n',
      'src/cart.test.js': "import { test } from 'node:test';\n",
    },
  });
  jira = await testJira();
  github = await gitHubHosting(repo, TOKEN);
  hosted = github.repository('acme/shop');
  hub = await TestHub.start(
    {
      connections: {
        ci: { type: 'jenkins', webhookSecret: SECRET },
        code: { type: 'github', url: github.url, token: TOKEN, webhookSecret: SECRET },
        tickets: { ...jira.connection, webhookSecret: SECRET },
      },
      projects: {
        shop: {
          repo: { url: repo.dir, forge: 'code', name: 'acme/shop' },
          jenkinsJobs: ['shop/**'],
          jiraProject: 'SHOP',
        },
      },
      agents: { mine: { module: './mine.mjs' }, proposer: { module: './proposer.mjs' } },
      defaultRoutes: false,
      // A build is history once a run has had its pull request confirmed.
      routes: [
        { on: 'test_result', agent: 'triage', dryRun: true },
        { on: 'test_result', agent: 'proposer', when: { job: 'shop/routed-*', status: 'failed' } },
        { on: 'test_result', agent: 'triage', when: { job: 'shop/live' } },
      ],
    },
    { 'mine.mjs': COUNTER, 'proposer.mjs': PROPOSER },
  );
});

function open() {
  const commit = repo.pullRequest(hosted.pulls.length + 1, {});
  const pull = hosted.openPull({ commits: [commit] });
  const headers = { authorization: `Bearer ${SECRET}`, 'x-github-event': 'issue_comment' };
  return {
    commit,
    comments: () => pull.comments.map(({ body }) => body),
    build: (number: number, inside = '<failure/>') =>
      hub.send(
        `ci/junit?job=shop/PR-${pull.number}&build=${number}&commit=${commit}&pr=${pull.number}`,
        `<testsuite><testcase name="adds">${inside}</testcase></testsuite>`,
      ),
    comment(user: string, text: string) {
      const webhook = github.events.comment(hosted, pull, hosted.text(user, text));
      return () => hub.send('code', webhook, headers);
    },
  };
}

const startedBy = (command: any) =>
  hub.settled(JSON.stringify(command).match(/started \w+ in trace (\w+)/)?.[1] ?? '');
const whySkipped = (trace: any) => recordsOf(trace, 'skipped')[0]?.reason;

test('a command starts its agent once, on the latest failed build, and that is no further build', async () => {
  const { build, comment, comments } = open();
  await build(1);
  await build(2);

  const deliver = comment('dana', '/signalbox mine');
  const first = await startedBy(await deliver());
  expect((await startedBy(await deliver())).trace_id).toBe(first.trace_id);

  const second = await startedBy(await comment('dana', '/signalbox mine')());
  expect(second.trace_id).not.toBe(first.trace_id);
  expect(comments()).toEqual([expect.stringMatching(new RegExp(`Build 2 of 2.*${second.trace_id}`, 's'))]);
});

test('nothing starts for a stranger, or once the build is green', async () => {
  const { build, comment } = open();
  await build(1);
  expect(whySkipped(await comment('mallory', '/signalbox fix')())).toContain('may not push');
  expect(whySkipped(await comment('dana', '/signalbox assist')())).toContain('the commands are');
  await build(2, '');
  expect(whySkipped(await comment('dana', '/signalbox fix')())).toContain('no failing build');
});

test('help, and a command that cannot be obeyed, get an answer in place of the last', async () => {
  const { comment, comments } = open();
  await comment('dana', '/signalbox')();
  expect(comments()).toEqual([expect.stringMatching(/signalbox fix.*signalbox approve ID.*signalbox mute/s)]);
  expect(comments()[0]).not.toContain('scaffold-pr');
  await comment('dana', '/signalbox fix')();
  expect(comments()).toEqual([expect.stringMatching(/not obeyed.*no failing build/)]);
  await comment('dana', '/signalbox @everyone')();
  expect(comments()).toEqual([expect.stringContaining('no such command')]);
  expect(comments()[0]).not.toContain('everyone');
});

test('neither strangers nor a bot that may push can flood a thread', async () => {
  const { comment, comments } = open();
  async function answersTo(user: (turn: number) => string, turns: number) {
    const traces = await Promise.all(
      Array.from({ length: turns }, (_, turn) => comment(user(turn), '/signalbox help')()),
    );
    return traces.flatMap((trace) => recordsOf(trace, 'delivery')).length;
  }
  expect(await answersTo((turn) => `mallory${turn}`, 3)).toBe(1);
  expect(await answersTo(() => 'dana', 12)).toBe(10);
  expect(comments()).toEqual([expect.stringContaining('Only people who may push'), expect.any(String)]);
});

test('a maintainer approves in the pull request by the id, and learns whether CI agreed', async () => {
  const { commit, comment, comments } = open();
  const report = (inside: string) => `<testsuite><testcase name="adds">${inside}</testcase></testsuite>`;
  const { number } = hosted.pulls.at(-1);
  const asked = await hub.send(
    `ci/junit?job=shop/routed-pr&build=1&commit=${commit}&pr=${number}`,
    report('<failure/>'),
  );
  const id = await approvalOf(asked.trace_id);
  await expect.poll(comments).toEqual([expect.stringMatching(`(?:/signalbox approve ${id})[^]*\\+Mended`)]);

  expect(whySkipped(await comment('mallory', `/signalbox approve ${id}`)())).toContain('may not push');
  expect(whySkipped(await comment('dana', '/signalbox approve')())).toContain('name the request');
  expect(whySkipped(await comment('dana', `/signalbox approve ${'0'.repeat(12)}`)())).toContain('is waiting');
  expect(whySkipped(await open().comment('dana', `/signalbox approve ${id}`)())).toContain('is waiting');
  expect(await approvalOf(asked.trace_id)).toBe(id);

  repo.git('merge', '--quiet', '--ff-only', commit);
  await comment('dana', `/signalbox approve ${id}`)();
  expect(recordsOf(await hub.settled(asked.trace_id), 'approval')).toMatchObject([{ user: 'code:dana' }]);
  const opened = hosted.pulls.at(-1);
  expect(comments()[0]).toContain(`Opened ${opened.number}`);

  const build = (run: number, inside: string, of = opened.commits.at(-1)) =>
    hub.send(`ci/junit?job=shop/live&build=${run}&commit=${of}&pr=${opened.number}`, report(inside));
  await build(1, '<failure/>');
  expect(comments()[0]).toContain(`CI did not agree: pull request ${opened.number} failed`);
  await build(2, '');
  expect(comments()[0]).toMatch(new RegExp(`Opened.*CI agreed: pull request ${opened.number} passed`, 's'));
  expect(comments()[0]).not.toContain('did not agree');
});

test('`signalbox fix` answers in the pull request, and says what the project lacks', async () => {
  const { build, comments } = open();
  const { status, json } = await hub.cli('fix', (await build(1)).trace_id, '--json');

  expect(status).toBe(0);
  expect(recordsOf(json, 'report')).toMatchObject([{ agent: 'fix', report: { verdict: 'not_run' } }]);
  expect(comments()).toEqual([expect.stringContaining('sandbox.test')]);
});

test('only a developer of the project may ask, and only about a failed build', async () => {
  const { build } = open();
  const path = `/traces/${(await build(1)).trace_id}/fix`;
  const statusFor = async (role: string, projects: string) => {
    const { json } = await hub.cli('token', 'create', role, '--role', role, '--projects', projects, '--json');
    return (await hub.api('POST', path, {}, json.token)).status;
  };

  expect([await statusFor('viewer', 'shop'), await statusFor('developer', 'other')]).toEqual([403, 404]);
  expect((await hub.api('POST', path, { agent: 'scaffold-pr' })).error).toContain('takes no test_result');
  expect((await hub.api('POST', `/traces/${(await build(2, '')).trace_id}/fix`, {})).error).toContain(
    'did not fail',
  );
});

test("an issue's skeleton becomes a draft pull request, once a person approves", async () => {
  const issue = jira.site.addIssue({
    summary: 'Add gift cards to the cart total',
    description: 'h3. Acceptance criteria\n* A card lowers the cart total',
  });
  const filed = await hub.send('tickets', jira.site.createdWebhook(issue));
  const branches = () => repo.git('branch', '--list', 'signalbox/*');
  const before = branches();
  const ask = () => hub.api('POST', `/traces/${filed.trace_id}/fix`, { agent: 'scaffold-pr' });
  const { trace_id } = await ask();
  expect((await hub.settled(trace_id)).outcome).toBe('waiting');
  expect(await ask()).toEqual({ trace_id, duplicate: true });
  expect(branches()).toBe(before);

  const deliveries = async () => recordsOf(await hub.api('GET', `/traces/${trace_id}`), 'delivery');
  await expect.poll(deliveries).toMatchObject([{ address: { key: issue.key }, action: 'created' }]);
  expect(JSON.stringify(issue.comments)).toContain('Waiting for approval');

  const [{ id }] = (await hub.api('GET', '/approvals')).approvals;
  await hub.api('POST', `/approvals/${id}/approve`, {});
  await hub.settled(trace_id);
  expect(await deliveries()).toMatchObject([{ action: 'created' }, { action: 'updated' }]);
  expect(JSON.stringify(issue.comments)).not.toContain('Waiting for approval');
  const { draft, branch } = hosted.pulls.at(-1);
  expect(draft).toBe(true);
  expect(repo.git('diff', 'main', branch)).toContain('A card lowers the cart total');
});

const approvalOf = async (trace: string) =>
  (await hub.api('GET', '/approvals')).approvals.find(({ trace_id }) => trace_id === trace)?.id;

describe("a route's request for approval", () => {
  const build = (job: string, number: number, inside = '<failure/>') =>
    hub.post(
      `ci/junit?job=shop/routed-${job}&build=${number}&commit=${repo.commits[0]}&branch=main`,
      `<testsuite><testcase name="adds">${inside}</testcase></testsuite>`,
    );
  async function asked(job: string, number: number) {
    const { trace_id } = await build(job, number);
    expect((await hub.settled(trace_id)).outcome).toBe('waiting');
    await expect
      .poll(async () => recordsOf(await hub.api('GET', `/traces/${trace_id}`), 'report'))
      .toHaveLength(1);
    return { trace_id, id: await approvalOf(trace_id) };
  }

  test.each([
    ['fails', '<failure/>'],
    ['passes', ''],
  ])('is withdrawn when a later build %s, and whoever approves it is told why', async (job, inside) => {
    const { trace_id, id } = await asked(job, 1);
    const pulls = hosted.pulls.length;
    const later = await build(job, 2, inside);

    await expect.poll(() => approvalOf(trace_id)).toBeUndefined();

    expect(await hub.settled(trace_id)).toMatchObject({ outcome: 'withdrawn' });
    expect(await hub.cli('approvals', 'approve', id)).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(`withdrawn.*superseded by trace ${later.trace_id}`),
    });
    expect(hosted.pulls).toHaveLength(pulls);
  });

  test('gives an editor its patch before anyone decides', async () => {
    const { trace_id } = await build('editor', 1);
    const session = new HubSession(async () => hub);
    expect(await awaitAnswer(session, trace_id, new AbortController().signal)).toMatchObject({
      title: 'The pull request for this patch waits for approval in the console',
      suggestions: [{ type: 'diff_patch', content: PATCH }],
    });
  });

  test('outlasts an earlier build, and once approved a later one', async () => {
    const { trace_id, id } = await asked('late', 2);
    await hub.settled((await build('late', 1)).trace_id);
    const { routes } = await hub.api('GET', '/routes');
    await hub.api('POST', `/routes/${routes[1].id}/pause`, {});

    expect(await hub.api('POST', `/approvals/${id}/approve`, {})).toMatchObject({ decision: 'approved' });
    await build('late', 3);
    await hub.api('POST', `/routes/${routes[1].id}/resume`, {});

    await hub.settled(trace_id);
    expect(hosted.pulls.at(-1).title).toMatch(/routed-late \D+2 failed/);
  });
});

describe('an approved pull request that the forge refuses', () => {
  afterEach(() => {
    github.fault = () => undefined;
  });

  async function refused() {
    const issue = jira.site.addIssue({
      summary: 'Add coupons to the cart total',
      description: 'h3. Acceptance criteria\n* It falls',
    });
    const filed = await hub.send('tickets', jira.site.createdWebhook(issue));
    const { trace_id } = await hub.api('POST', `/traces/${filed.trace_id}/fix`, { agent: 'scaffold-pr' });
    await hub.settled(trace_id);
    github.fault = ({ method }) => (method === 'POST' ? 'forbidden' : undefined);
    await hub.api('POST', `/approvals/${await approvalOf(trace_id)}/approve`, {});
    expect(await hub.settled(trace_id)).toMatchObject({ outcome: 'dead_letter' });
    await expect.poll(() => JSON.stringify(issue.comments)).toMatch(/Approved, but it failed.*403/);
    return { trace_id, issue };
  }

  test('is a dead letter, whose retry opens it with no second approval', async () => {
    const { trace_id, issue } = await refused();
    github.fault = () => undefined;

    expect(await hub.api('POST', '/dead-letters/retry', { trace_id })).toEqual({ retried: 1 });

    expect(await hub.settled(trace_id)).toMatchObject({ outcome: 'replied' });
    expect(hosted.pulls.at(-1).title).toContain(issue.key);
    expect(issue.comments).toMatchObject([{ body: expect.stringContaining('is in draft pull request') }]);
    expect(await hub.api('POST', `/traces/${trace_id}/replay`)).toMatchObject({ identical: true });
  });

  test('can be dismissed by a developer, and the trace says who did', async () => {
    const { trace_id } = await refused();
    const { token = 'none' } = await hub.api('POST', '/tokens', {
      name: 'onlooker',
      role: 'viewer',
      projects: ['shop'],
    });
    expect((await hub.api('POST', '/dead-letters/dismiss', { trace_id }, token)).status).toBe(403);

    const { json } = await hub.cli('dead-letters', 'dismiss', trace_id, '--note', 'archived', '--json');

    expect(json).toEqual({ dismissed: 1 });
    const trace = await hub.settled(trace_id);
    expect(trace.outcome).toBe('dismissed');
    expect(whySkipped(trace)).toMatch(/^dismissed by local:.*: archived$/);
    expect((await hub.api('GET', '/dead-letters')).total).toBe(0);
    expect((await hub.api('POST', '/dead-letters/retry', { trace_id })).status).toBe(404);
  });
});
