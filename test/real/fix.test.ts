import { chmodSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import giteaAdapter from '../../adapters/gitea/index.ts';
import { startGitHub } from '../../cli/demo/stand-ins/github.ts';
import { brokenShop, NODE_SANDBOX, RIGHT, SHOP, totalWith, WRONG } from '../support/changes.ts';
import { connect, SIGNAL } from '../support/forge.ts';
import { startGitea } from '../support/gitea.ts';
import { recordsOf, SECRET, TestHub } from '../support/hub.ts';
import { callTool, mcpClient, tokenFor } from '../support/mcp.ts';
import { cleanUp, freePort, scratchDir, writeFiles } from '../support/scratch.ts';

const NAME = 'dana/shop';
const REPO = `/repos/${NAME}`;
const REPORT = `<testsuite><testcase classname="total" name="takes a percentage off">
<failure message="2000 == 1800">at Object.total (/ci/shop/test/total.test.js:1:24)</failure></testcase></testsuite>`;

test('a red build is triaged, fixed on request, and proposed after an approval that outlives the hub', async () => {
  // The project's test waits for a file here, so that the comment is seen while the fix is under way.
  const signals = scratchDir();
  chmodSync(signals, 0o755);
  const gitea = await startGitea();
  const [dana, bot] = [await gitea.addUser('dana'), await gitea.addUser('signalbox')];
  await dana.api('POST', '/user/repos', {
    name: 'shop',
    private: true,
    auto_init: true,
    default_branch: 'main',
  });
  await dana.api('PUT', `${REPO}/collaborators/signalbox`, { permission: 'admin' });
  for (const [path, text] of Object.entries(SHOP)) await dana.commit(NAME, 'main', path, text);
  const culprit = await dana.commit(NAME, 'tidy', 'src/total.js', totalWith(WRONG));
  const commit = await dana.commit(NAME, 'tidy', 'NOTES.md', 'Tidied\n');
  const { number } = await dana.api('POST', `${REPO}/pulls`, { head: 'tidy', base: 'main', title: 'Tidy' });

  const hub = await TestHub.start({
    listen: `127.0.0.1:${await freePort()}`,
    connections: {
      ci: { type: 'jenkins', webhookSecret: SECRET },
      code: { type: 'gitea', url: gitea.url, token: bot.token, webhookSecret: SECRET },
    },
    projects: {
      shop: {
        repo: { url: `${gitea.url}/${NAME}.git`, forge: 'code', name: NAME },
        jenkinsJobs: ['shop/**'],
        sandbox: {
          ...NODE_SANDBOX,
          test: `until [ -e /opt/signals/go ]; do sleep 0.1; done; ${NODE_SANDBOX.test}`,
          mounts: [...NODE_SANDBOX.mounts, { dir: signals, at: '/opt/signals' }],
        },
      },
    },
  });
  // Two hooks, so that the command comes twice.
  for (const content_type of ['json', 'form'])
    await dana.api('POST', `${REPO}/hooks`, {
      type: 'gitea',
      active: true,
      events: ['pull_request', 'issue_comment'],
      config: { url: `${hub.url}/hooks/code`, secret: SECRET, content_type },
    });
  const comments = async () =>
    (await dana.api('GET', `${REPO}/issues/${number}/comments`)).map(({ body }) => body);
  const approvals = async () => (await hub.cli('approvals', 'list', '--json')).json.approvals;
  const branches = async () => (await dana.api('GET', `${REPO}/branches`)).map(({ name }) => name).sort();

  const build = await hub.send(
    `ci/junit?job=shop/PR-1&build=1&branch=PR-1&commit=${commit}&pr=${number}`,
    REPORT,
  );
  expect(await comments()).toEqual([expect.stringContaining('Signalbox triage')]);

  await dana.api('POST', `${REPO}/issues/${number}/comments`, { body: '/signalbox fix' });
  await expect.poll(async () => (await comments()).at(-1), { timeout: 30_000 }).toContain('Started');
  writeFiles(signals, { go: '' });
  await expect.poll(approvals, { timeout: 90_000, interval: 500 }).toHaveLength(1);
  const [waiting] = await approvals();
  expect(waiting.arguments).toMatchObject({
    rev: commit,
    base: 'tidy',
    patch: expect.stringContaining(RIGHT),
  });

  await expect.poll(async () => (await comments()).at(-1)).toContain(`/signalbox approve ${waiting.id}`);

  await hub.kill();
  await hub.start();
  expect(await approvals()).toEqual([waiting]);
  expect(await branches()).toEqual(['main', 'tidy']);
  await dana.api('POST', `${REPO}/issues/${number}/comments`, { body: `/signalbox approve ${waiting.id}` });
  await expect.poll(approvals, { timeout: 30_000, interval: 500 }).toEqual([]);

  const trace = await hub.settled(waiting.trace_id);
  expect(recordsOf(trace, 'report')[0].report).toMatchObject({
    verdict: 'proposed',
    suspects: [{ commit: culprit }],
  });
  expect(recordsOf(trace, 'call').filter(({ tool }) => tool === 'run_command')).toHaveLength(4);
  const { head, base } = await dana.api('GET', `${REPO}/pulls/${number + 1}`);
  expect(base.ref).toBe('tidy');
  expect(await branches()).toEqual(['main', head.ref, 'tidy']);
  expect(await dana.api('GET', `${REPO}/raw/src/total.js?ref=${head.sha}`)).toBe(totalWith(RIGHT));
  expect((await comments()).slice(1)).toEqual([
    '/signalbox fix',
    expect.stringContaining('see pull request 2'),
    `/signalbox approve ${waiting.id}`,
  ]);
  await hub.send(
    `ci/junit?job=shop/PR-2&build=1&commit=${head.sha}`,
    '<testsuite><testcase name="a"/></testsuite>',
  );
  expect((await comments())[2]).toContain('CI agreed: pull request 2 passed');

  const chainOf = async (start: string) =>
    (await hub.cli('trace', 'chain', start, '--json')).json?.traces.map(({ trace_id }) => trace_id);
  for (const start of [head.sha, build.trace_id])
    await expect.poll(() => chainOf(start)).toEqual(expect.arrayContaining([build.trace_id, trace.trace_id]));
  expect((await hub.cli('trace', 'replay', trace.trace_id, '--json')).json).toMatchObject({
    identical: true,
  });

  // A proof on the target finds the pull request that brought a commit, though that is not its merge commit.
  const forge = connect(giteaAdapter, { url: gitea.url, token: bot.token });
  expect(await forge.mergedPullRequest(NAME, culprit, SIGNAL)).toBeUndefined();
  await vi.waitFor(() => dana.api('POST', `${REPO}/pulls/${number}/merge`, { Do: 'merge' }), 30_000);
  expect(await forge.mergedPullRequest(NAME, culprit, SIGNAL)).toBe(number);
}, 300_000);

test('a route and an editor each start a fix, and only the approved patch is pushed', async () => {
  const repo = brokenShop();
  const token = 'token-for-tests';
  const branches = new Proxy({}, { get: (_, name) => repo.git('rev-parse', String(name)) });
  const github = await startGitHub({ token, repositories: { [NAME]: { maintainers: [], branches } } });
  cleanUp(github.close);
  const hub = await TestHub.start({
    connections: {
      ci: { type: 'jenkins', webhookSecret: SECRET },
      code: { type: 'github', url: github.url, token, webhookSecret: SECRET },
    },
    projects: {
      shop: {
        repo: { url: repo.dir, forge: 'code', name: NAME },
        jenkinsJobs: ['shop/**'],
        sandbox: NODE_SANDBOX,
      },
    },
    defaultRoutes: false,
    routes: [{ on: 'test_result', agent: 'fix', when: { status: 'failed', branch: 'main' } }],
  });
  const ada = await mcpClient(`${hub.url}/mcp`, await tokenFor(hub, 'ada', 'developer', 'shop'));

  const routed = await hub.send(
    `ci/junit?job=shop/main&build=1&branch=main&commit=${repo.commits.at(-1)}`,
    REPORT,
  );
  expect(routed.outcome).toBe('waiting');
  const asked = await callTool(ada, 'fix', { trace_id: routed.trace_id });
  expect(asked.verdict).toBe('waiting');

  const { approvals } = await hub.api('GET', '/approvals');
  async function decide({ trace_id }: any, verb: string) {
    await hub.cli('approvals', verb, approvals.find((each) => each.trace_id === trace_id).id);
    await hub.settled(trace_id);
    return (await callTool(ada, 'get_trace', { trace_id })).reports[0].verdict;
  }
  expect(await decide(routed, 'reject')).toBe('verified');
  expect(repo.git('branch', '--list', 'signalbox/*')).toBe('');
  expect(await decide(asked, 'approve')).toBe('proposed');
  const branch = repo.git('branch', '--list', 'signalbox/*').trim();
  expect(repo.git('diff', 'main', branch)).toContain(`+  const discount = ${RIGHT};`);
}, 300_000);
