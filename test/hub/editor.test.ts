import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { TestRepository } from '../support/git.ts';
import { SECRET, TestHub } from '../support/hub.ts';
import { TestEditor, uriOf } from '../support/lsp.ts';
import { tokenFor } from '../support/mcp.ts';
import { scratchDir } from '../support/scratch.ts';

const CART = 'def total(items):\n    first = items[0]\n    return first.price\n';
const FAILURE = `<failure message="IndexError: list index out of range">Traceback (most recent call last):
  File "/ci/work/src/cart.py", line 2, in total
IndexError: list index out of range</failure>`;

let hub: TestHub;
let repo: TestRepository;
let builds = 0;

beforeAll(async () => {
  repo = new TestRepository({ files: { 'src/cart.py': 'def total(items):\n    return 0\n' } });
  repo.git('remote', 'add', 'origin', 'https://ada:pa55word@git.example.com/acme/shop.git');
  hub = await TestHub.start({
    publicUrl: 'https://signalbox.example.com',
    connections: { ci: { type: 'jenkins', webhookSecret: SECRET } },
    projects: {
      shop: {
        repo: { url: repo.dir, name: 'acme/shop' },
        jenkinsJobs: ['shop/**'],
        limits: { runsPerHour: 1000 },
      },
      bank: {},
    },
  });
  await build({ branch: 'main', commit: repo.commits[0] }, '');
});

function build(query: Record<string, string>, outcome = FAILURE) {
  const xml = `<testsuite><testcase classname="test_cart" name="test_empty">${outcome}</testcase></testsuite>`;
  return hub.send(
    `ci/junit?${new URLSearchParams({ job: 'shop/tests', build: `${++builds}`, ...query })}`,
    xml,
  );
}

function branchOff(name: string) {
  repo.git('checkout', '--quiet', '-b', name, repo.commits[0]);
  return repo.commit({ files: { 'src/cart.py': CART }, message: name });
}

const ask = (branch: string, commits: string[] = [], token?: string) => {
  const query = {
    repository: 'git@host:acme/shop.git',
    branch,
    ...(commits[0] && { commits: commits.join() }),
  };
  return hub.api('GET', `/branch?${new URLSearchParams(query)}`, undefined, token);
};

test("a branch's build is its newest commit's worst job, for those who may see the project", async () => {
  const [old, commit] = [branchOff('jobs'), repo.commit({})];
  await build({ branch: 'jobs', commit: old }, '');
  const { trace_id } = await build({ branch: 'jobs', commit });
  await build({ branch: 'jobs', commit, job: 'shop/lint' }, '');
  await build({ branch: 'jobs', commit: old }, '');
  expect(await ask('jobs', [], await tokenFor(hub, 'viewer', 'viewer', 'shop'))).toMatchObject({
    project: 'shop',
    build: { state: 'failed', commit, trace_id, failures: [{ file: 'src/cart.py', line: 2 }] },
  });
  expect(await ask('jobs', [commit], await tokenFor(hub, 'banker', 'admin', 'bank'))).toEqual({});
  expect((await ask('another', [commit])).build).toBeUndefined();

  await hub.api('POST', `/traces/${trace_id}/erase`, { reason: 'test' });
  expect(JSON.stringify(await ask('jobs'))).not.toContain('IndexError');
  await build({ branch: 'jobs', commit }, '');
  expect((await ask('jobs')).build).toMatchObject({ state: 'passed', failures: [] });
});

test('a failure stays on its line as that moves, and goes with the line, a green build or another branch', async () => {
  const commit = branchOff('topic');
  const { trace_id } = await build({ branch: 'topic', commit });
  const env = { SIGNALBOX_URL: hub.url, SIGNALBOX_TOKEN: hub.token };
  const editor = await new TestEditor({ env }).start([repo.dir]);
  const uri = uriOf(join(repo.dir, 'src/cart.py'));
  const url = `https://signalbox.example.com/traces/${trace_id}`;

  await expect.poll(() => editor.shown(uri)).toEqual(['2 new']);
  expect(editor.diagnostics(uri)).toMatchObject([
    {
      source: 'signalbox CI',
      message: expect.stringMatching(/^Likely this change: .*test_empty.*IndexError/s),
      codeDescription: { href: url },
    },
  ]);
  expect(editor.last('signalbox/branchStatus')).toMatchObject({
    root: uriOf(repo.dir),
    branch: 'topic',
    project: 'shop',
    build: { state: 'failed', url, is_of_head: true, can_fix: false },
  });

  expect(await editor.open(uri, `breakpoint()\n\n${CART}`)).toEqual(['1 debugger', '4 new']);
  expect(await editor.change(uri, CART.replace('[0]', '[-1]'))).toEqual([]);
  expect(await editor.close(uri)).toEqual(['2 new']);

  repo.git('checkout', '--quiet', '-b', 'unbuilt');
  await expect.poll(() => editor.shown(uri)).toEqual([]);
  await build({ branch: 'topic', commit }, '');
  repo.git('checkout', '--quiet', 'topic');
  await expect.poll(() => editor.last('signalbox/branchStatus').build?.state).toBe('passed');
  expect(editor.shown(uri)).toEqual([]);
});

test("a pull request's build is found by its commit", async () => {
  const head = branchOff('pull');
  await build({ job: 'shop/PR-7', branch: 'PR-7', pr: '7', commit: 'abcdef1', head });
  expect((await ask('pull', [repo.commit({}), head])).build).toMatchObject({
    commit: head,
    failures: [{ merge: { commit: 'abcdef1' } }],
  });
});

test('a client signs in and out, and with the hub down the local checks go on with no pop-up', async () => {
  const editor = await new TestEditor().start([repo.dir]);
  const signIn = (token: string) => editor.ask('signalbox/signIn', { url: hub.url, token });
  expect(await signIn('wrong')).toMatchObject({ state: 'refused' });
  expect(await signIn(hub.token)).toMatchObject({ state: 'connected', abilities: { role: 'admin' } });
  await expect.poll(() => editor.last('signalbox/branchStatus')?.project).toBe('shop');
  expect(await editor.ask('signalbox/signOut')).toEqual({ state: 'signed_out' });
  await expect.poll(() => editor.last('signalbox/branchStatus').project).toBeUndefined();

  await hub.stop();
  expect(await signIn(hub.token)).toMatchObject({ state: 'unreachable' });
  expect(await editor.open(uriOf(join(scratchDir(), 'a.py')), 'breakpoint()\n')).toEqual(['1 debugger']);
  expect(editor.heard.filter(({ method }) => method.startsWith('window/show'))).toEqual([]);
});
