import { createHmac } from 'node:crypto';
import { beforeAll, expect, test } from 'vitest';
import { startGitHub } from '../../cli/demo/stand-ins/github.ts';
import { TestRepository } from '../support/git.ts';
import { recordsOf, SECRET, TestHub } from '../support/hub.ts';
import { mergeRevision, notification, startJenkins } from '../support/jenkins.ts';
import { testJira } from '../support/jira.ts';
import { cleanUp } from '../support/scratch.ts';

const TOKEN = 'stand-in-token';
const FLAKE = '<failure message="the cart was not ready"/>';
const BREAK = '<failure message="expected 19 but got 7"/>';
const junit = (tests: Record<string, string>) =>
  `<testsuite>${Object.entries(tests)
    .map(([name, body]) => `<testcase classname="tests.test_cart" name="${name}">${body}</testcase>`)
    .join('')}</testsuite>`;

let github: Awaited<ReturnType<typeof startGitHub>>;
let hub: TestHub;
let jira: Awaited<ReturnType<typeof testJira>>;
let git: TestRepository;

const hosted = () => github.repository('acme/shop');
const post = (query: string, tests: Record<string, string>) => [`ci/junit?${query}`, junit(tests)] as const;

function open(details = {}) {
  const number = hosted().pulls.length + 1;
  const commit = git.pullRequest(number, { files: { 'README.md': `Change ${number}\n` } });
  const pull = hosted().openPull({ commits: [commit], baseCommit: git.commits[0], ...details });
  return {
    pull,
    upload: (tests: Record<string, string>, more = 'parts=1', job = `shop/PR-${number}`, build = 1) =>
      post(`job=${job}&build=${build}&pr=${number}&commit=${commit}&${more}`, tests),
    status: () => hosted().status(commit, 'signalbox/tests'),
    states: () => hosted().statuses.flatMap((each) => (each.commit === commit ? each.state : [])),
  };
}

beforeAll(async () => {
  git = new TestRepository({ files: { 'tests/test_cart.py': 'pass\n', CODEOWNERS: '/tests/ @acme/cart\n' } });
  github = await startGitHub({ token: TOKEN, repositories: { 'acme/shop': { maintainers: ['dana'] } } });
  cleanUp(github.close);
  jira = await testJira({ projects: ['SHOP'] });
  const quarantine = { afterFlakes: 3, cleanRuns: 2, ticketsTo: 'tickets' };
  const repo = { url: git.dir, forge: 'code', name: 'acme/shop' };
  hub = await TestHub.start({
    publicUrl: 'https://hub.example',
    connections: {
      ci: { type: 'jenkins', webhookSecret: SECRET },
      tickets: jira.connection,
      code: { type: 'github', url: github.url, token: TOKEN, webhookSecret: SECRET },
    },
    projects: {
      shop: { repo, jenkinsJobs: 'shop/**', jiraProject: 'SHOP', gate: { quarantine }, quietAfter: '10ms' },
      site: { repo, jenkinsJobs: 'site/**', gate: true },
      docs: { repo, jenkinsJobs: 'docs/**' },
    },
  });
  for (const [build, test_total] of [FLAKE, ''].entries())
    await hub.send(
      ...post(`job=shop/main&build=${build + 1}&branch=main&commit=${git.commits[0]}&parts=1`, {
        test_total,
        test_tax: '',
      }),
    );
});

test("a bot's muted pull request passes over a known flake, links its evidence, and replays the same", async () => {
  const { pull, upload, status } = open({ author: 'renovate[bot]' });
  const body = JSON.stringify(
    github.events.comment(hosted(), pull, hosted().text('dana', '/signalbox mute')),
  );
  const signature = `sha256=${createHmac('sha256', SECRET).update(body).digest('hex')}`;
  await hub.send('code', body, { 'x-github-event': 'issue_comment', 'x-hub-signature-256': signature });

  const trace = await hub.send(...upload({ test_total: FLAKE, test_tax: '' }));
  expect(recordsOf(trace, 'skipped')).toMatchObject([{ reason: expect.stringContaining('muted') }]);
  expect(status()).toMatchObject({
    state: 'success',
    description: expect.stringMatching(/^Excused: test_cart.test_total \(flaky\)/),
    url: `https://hub.example/traces/${trace.trace_id}`,
  });
  expect((await hub.cli('trace', 'replay', trace.trace_id, '--json')).json).toMatchObject({
    identical: true,
  });
});

test('an upload that says its build was aborted does not pass, though it has only the flake', async () => {
  const { upload, status } = open();
  await hub.send(...upload({ test_total: FLAKE }, 'parts=1&result=ABORTED'));
  expect(status()).toMatchObject({ state: 'failure', description: expect.stringContaining('cut short') });
});

test('parts that arrive at once end in the status of them all', async () => {
  const [green, red] = [open(), open()];
  const shards = [0, 1, 2, 3].flatMap((part) => [
    green.upload({ [`test_${part}`]: '' }, 'parts=4'),
    red.upload(part === 1 ? { test_tax: BREAK } : { [`test_${part}`]: '' }, 'parts=4'),
  ]);
  await Promise.all(shards.map((shard) => hub.send(...shard)));
  expect(green.status()).toMatchObject({ state: 'success', description: expect.stringMatching(/^4 tests/) });
  expect(red.status().state).toBe('failure');
  expect(red.states()).not.toContain('success');
});

test("the comment on a red part counts the parts that come after it, and only its own build's", async () => {
  const { pull, upload } = open();
  const comments = () => pull.comments.map(({ body }) => body);
  await hub.send(...upload({ test_first: BREAK }, 'parts=3'));
  expect(comments()).toEqual([expect.stringMatching(/1 of 1 test failed .*, with 1 of 3 parts reported\./)]);
  await hub.send(...upload({ test_a: '', test_b: '' }, 'parts=3'));
  expect(comments()).toEqual([expect.stringMatching(/1 of 3 tests failed .*, with 2 of 3 parts reported\./)]);
  await hub.send(...upload({ test_c: '' }, 'parts=3'));
  expect(comments()).toEqual([expect.stringMatching(/1 of 4 tests failed .*, build 1\./)]);
  expect(comments()[0]).toContain('expected 19 but got 7');

  await hub.send(...upload({ test_first: BREAK, test_a: '' }, 'parts=1', undefined, 2));
  expect(comments()).toEqual([expect.stringMatching(/1 of 2 tests failed .*, build 2\./)]);
});

test('with no `parts` the gate waits, while the comment settles and names what did not run', async () => {
  const { pull, upload, status } = open();
  const comments = () => pull.comments.map(({ body }) => body);
  const rebuilt = (tests: Record<string, string>) =>
    hub.send(...upload(tests, 'result=SUCCESS', undefined, 2));
  const texts: string[] = [];
  await hub.send(...upload({ test_one: BREAK, test_two: BREAK }));
  github.fault = ({ method, text }) => void (method === 'PATCH' && texts.push(text));
  await rebuilt({ test_other: '' });
  github.fault = () => undefined;
  expect(texts).toEqual([
    expect.stringContaining('Not green yet'),
    expect.stringMatching(/1 test passed, but 2 tests that failed in build 1 have not run.*test_one/),
  ]);

  const trace = await rebuilt({ test_one: '' });
  expect(comments()).toEqual([expect.stringMatching(/2 tests passed, but 1 test .*Did not run.*test_two/s)]);
  expect(comments()[0]).not.toContain('test_one');
  expect(JSON.stringify(trace.records.filter(({ route }) => route === 'triage'))).not.toContain('test_two');
  expect(status().state).not.toBe('success');

  await rebuilt({ test_two: '' });
  expect(comments()).toEqual([expect.stringContaining('3 tests passed')]);
  expect(comments()[0]).not.toMatch(/not run/);
  expect(status().state).toBe('pending');
});

test('a comment does not settle while a declared part is missing', async () => {
  const { pull, upload } = open();
  await hub.send(...upload({ test_three: BREAK }));
  await hub.send(...upload({ test_other: '' }, 'parts=2', undefined, 2));
  expect(pull.comments).toMatchObject([{ body: expect.stringContaining('Not green yet') }]);
});

test('a status that is tried again does not replace a newer one', async () => {
  const { upload, status, states } = open();
  let isFirst = true;
  github.fault = ({ path, text }) => {
    if (!path.includes('/statuses/') || !text.includes('success')) return undefined;
    isFirst = false;
    return '502-before-storing';
  };
  const { trace_id } = await hub.post(...upload({ test_total: '' }));
  await expect.poll(() => isFirst).toBe(false);
  await hub.send(...upload({ test_tax: BREAK }, 'parts=1', 'shop/slow'));
  github.fault = () => undefined;

  expect(recordsOf(await hub.settled(trace_id), 'skipped')).toContainEqual(
    expect.objectContaining({ task: 'status:gate', reason: 'the commit already has a newer status' }),
  );
  expect(status().state).toBe('failure');
  expect(states()).not.toContain('success');
});

test('of projects that share a repository the worst shows, and one with no gate has no say', async () => {
  const { upload, status } = open();
  await hub.send(...upload({ test_tax: BREAK }, 'parts=1', 'docs/check'));
  expect(status()).toBeUndefined();
  await hub.send(...upload({ test_tax: BREAK }, 'parts=1', 'site/check'));
  await hub.send(...upload({ test_tax: '' }));
  expect(status().state).toBe('failure');
  await hub.send(...upload({ test_tax: '' }, 'parts=1', 'site/check', 2));
  expect(status().state).toBe('success');
});

test("a person's quarantine lets a test through, has an owner and one ticket, and ends after clean runs", async () => {
  const failed = async () => {
    const { upload, status } = open();
    await hub.send(...upload({ test_stock: BREAK }));
    return status();
  };
  const listed = async () =>
    (await hub.api('GET', '/quarantine')).tests.find(({ name }) => name === 'test_stock');
  expect((await failed()).state).toBe('failure');
  const added = await hub.cli(
    'quarantine',
    'add',
    'test_stock',
    '--project',
    'shop',
    '--reason',
    'It races',
    '--json',
  );
  expect(added.json).toMatchObject({ class_name: 'tests.test_cart', owners: ['@acme/cart'] });
  expect(await failed()).toMatchObject({
    state: 'success',
    description: expect.stringContaining('quarantined'),
  });
  expect((await hub.api('GET', '/gate/decisions?limit=1')).decisions).toMatchObject([
    { state: 'success', excused: [{ name: 'test_stock', verdict: 'quarantined' }] },
  ]);
  await expect.poll(listed).toMatchObject({ ticket_url: expect.stringContaining('SHOP-') });

  for (const _ of [1, 2]) await hub.send(...open().upload({ test_stock: '' }));
  await expect
    .poll(() => jira.site.issues)
    .toMatchObject([{ summary: 'Out of quarantine: tests.test_cart test_stock' }]);
  expect((await listed()).ended.why).toBe('it passed 2 runs in a row');
  expect((await failed()).state).toBe('failure');
});

test('a quarantine expires, can be ended, and needs a test that has failed and a project with a gate', async () => {
  const add = (project: string, test: string, time = '1d') =>
    hub.api('POST', '/quarantine', { project, test, reason: 'It races', for: time });
  expect(await add('site', 'test_none')).toMatchObject({ status: 404 });
  expect((await add('docs', 'test_tax')).error).toContain('has no gate');

  await add('site', 'test_tax');
  const ended = await hub.api('POST', '/quarantine/end', { project: 'site', test: 'test_cart.test_tax' });
  expect(ended.ended.why).toMatch(/ended it$/);
  await add('site', 'test_tax', '1ms');
  const { upload, status } = open();
  await hub.send(...upload({ test_tax: BREAK }, 'parts=1', 'site/expiry'));
  expect(status().state).toBe('failure');
});

test('a test that keeps flaking is quarantined by evidence', async () => {
  const retried = '<flakyFailure message="the cart was not ready"/>';
  for (const build of [1, 2, 3])
    await hub.send(
      ...post(`job=shop/night&build=${build}&branch=main&commit=${git.commits[0]}`, { test_pay: retried }),
    );
  await expect
    .poll(async () => (await hub.api('GET', '/quarantine?project=shop')).tests)
    .toContainEqual(expect.objectContaining({ name: 'test_pay', reason: 'It flaked 3 times in 30 days.' }));
});

test('a trial judges each past build by what was known then, and finds the excuse that proved real', async () => {
  const onMain = (build: number, test_link: string) =>
    hub.send(
      ...post(`job=docs/main&build=${build}&branch=main&commit=${git.commits[0]}&parts=1`, { test_link }),
    );
  await onMain(1, FLAKE);
  await onMain(2, '');
  const { pull, status } = open();
  for (const build of [1, 2, 3]) {
    pull.commits.push(git.pullRequest(100 + build, { files: { 'README.md': `Try ${build}\n` } }));
    const query = `job=docs/links&build=${build}&pr=${pull.number}&commit=${pull.commits.at(-1)}&parts=1`;
    await hub.send(...post(query, { test_link: FLAKE }));
  }

  const [trial] = (await hub.cli('gate', 'try', '--since', '30d', '--project', 'docs', '--json')).json.trials;
  expect(trial).toMatchObject({
    outcomes: { success: 1 },
    excused: [{ job: 'docs/links', number: 1, name: 'test_link', verdict: 'flaky', later: 'kept_failing' }],
    proved_real: 1,
  });
  expect(status()).toBeUndefined();
});

test('Jenkins builds a commit again once after an outage, within the budget, and never for a fork', async () => {
  const jenkins = await startJenkins();
  const rerunning = await TestHub.start({
    connections: {
      ci: { type: 'jenkins', webhookSecret: SECRET, ...jenkins.settings },
      code: { type: 'github', url: github.url, token: TOKEN, webhookSecret: SECRET },
    },
    projects: {
      shop: {
        repo: { url: git.dir, forge: 'code', name: 'acme/shop' },
        jenkinsJobs: 'shop/**',
        gate: { rerunsPerDay: 2 },
      },
    },
    catchUp: { window: '0s' },
  });
  async function isRunAgain({ pull, status }: ReturnType<typeof open>, number = 1) {
    const job = `shop/PR-${pull.number}`;
    const actions = [mergeRevision(pull.commits[0], git.commits[0])];
    jenkins.addBuild(job, number, { actions, log: 'cp: error writing x: No space left on device\n' });
    jenkins.jobs.get(job).inQueue = false;
    await rerunning.send('ci', notification(job, number));
    return status().description.startsWith('Running again');
  }

  const [first, second] = [open(), open()];
  expect(await isRunAgain(open({ fromFork: true }))).toBe(false);
  expect([await isRunAgain(first), await isRunAgain(first, 2)]).toEqual([true, false]);
  expect([await isRunAgain(second), await isRunAgain(open())]).toEqual([true, false]);
  expect(jenkins.started.map(({ job }) => job)).toEqual(
    [first, second].map(({ pull }) => `shop/PR-${pull.number}`),
  );
});
