import { execFileSync } from 'node:child_process';
import { chmodSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import iconv from 'iconv-lite';
import { beforeAll, describe, expect, test } from 'vitest';
import { Refused } from '../../schemas/errors.ts';
import { changeTools } from '../../schemas/tools/changes.ts';
import { changeToolsOn, TRACE } from '../../test/support/changes.ts';
import { TestRepository } from '../../test/support/git.ts';

const adding = (path: string, mode = '100644', line = 'new') =>
  `diff --git a/${path} b/${path}\nnew file mode ${mode}\n--- /dev/null\n+++ b/${path}\n@@ -0,0 +1 @@\n+${line}\n`;
const moving = (from: string, to: string, verb = 'rename') =>
  `diff --git a/${from} b/${to}\nsimilarity index 100%\n${verb} from ${from}\n${verb} to ${to}\n`;

function applied(repo: TestRepository, patch: string | Buffer, path: string) {
  execFileSync('git', ['apply', '--whitespace=nowarn'], { cwd: repo.dir, input: patch });
  const bytes = readFileSync(join(repo.dir, path));
  repo.git('checkout', '--', '.');
  return bytes;
}

describe('a patch', () => {
  let repo: TestRepository;
  let call: any;
  beforeAll(() => {
    repo = new TestRepository();
    symlinkSync('src', join(repo.dir, 'link'));
    repo.commit({
      files: {
        'src/a.js': 'one\ntwo\ntwo\n',
        'größe 1.txt': '\ufeffone\r\ntwo\r\n',
        'long.txt': 'line\n'.repeat(300),
        'private/plan.md': 'plan\n',
        '.env': 'A=1\n',
      },
    });
    ({ call } = changeToolsOn(repo, { settings: { repo: { deny: 'private' } } }));
  });

  test('grows edit by edit, and git_status says what it changes', async () => {
    let { patch } = await call('write_file', { path: 'src\\a.js', replaces: 'one', content: 'uno' });
    ({ patch } = await call('write_file', { patch, path: 'src/b.js', content: 'b\n' }));
    ({ patch } = await call('write_file', { patch, path: 'long.txt', content: null }));

    expect(await call('git_status', { patch })).toEqual({
      commit: repo.commits[0],
      branches: ['main'],
      files: [
        { path: 'long.txt', status: 'deleted', added: 0, removed: 300 },
        { path: 'src/a.js', status: 'changed', added: 1, removed: 1 },
        { path: 'src/b.js', status: 'added', added: 1, removed: 0 },
      ],
    });
    expect(repo.git('status', '--porcelain')).toBe('');
  });

  test("keeps a file's BOM and CRLF", async () => {
    const { patch } = await call('write_file', {
      path: 'größe 1.txt',
      replaces: 'one\ntwo',
      content: 'one\n2',
    });
    expect(`${applied(repo, patch, 'größe 1.txt')}`).toBe('\ufeffone\r\n2\r\n');
    expect((await call('git_status', { patch })).files).toMatchObject([{ path: 'größe 1.txt' }]);
  });

  test('writes any text, even one that looks like a patch', async () => {
    const unit = fc.constantFrom('\n', '\r\n', '+++ b/x', '-- a/x', '@@ ', 'diff --git ', '\\', '导', ' ');
    const writes = fc.asyncProperty(fc.string({ unit }), async (content) => {
      const { patch } = await call('write_file', { path: 'src/a.js', content });
      expect(`${applied(repo, patch, 'src/a.js')}`).toBe(content);
      expect((await call('git_status', { patch })).files).toMatchObject([{ path: 'src/a.js' }]);
    });
    await fc.assert(writes, { seed: 1, numRuns: 12 });
  });

  test.each([
    [{ path: '../x' }, 'outside the repository'],
    [{ path: '.git/config' }, 'denied'],
    [{ path: '.env' }, 'denied'],
    [{ path: 'link' }, 'a link'],
    [{ path: 'link/x.js' }, 'git refused'],
    [{ path: 'src' }, 'a folder'],
    [{ path: 'src/a.js', replaces: 'two' }, 'more than once'],
    [{ path: 'src/a.js', replaces: 'three' }, 'not in the file'],
    [{ path: 'src/a.js', content: '\0' }, 'binary'],
  ])('write_file refuses %j', async (args, reason) => {
    const error = await call('write_file', { content: 'x', ...args }).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(Refused);
    expect(error.message).toContain(reason);
  });

  test.each([
    ['leaves the repository', adding('../x'), /outside|invalid/],
    ['writes into .git', adding('.git/hooks/x'), /denied/],
    ['writes a hidden file', adding('private/x'), /denied/],
    ['makes a link', adding('other', '120000'), /a link/],
    ['writes through a link', adding('link/x'), /does not apply/],
    ['moves a hidden file', moving('.env', 'shown'), /denied/],
    ['copies a hidden file', moving('private/plan.md', 'shown', 'copy'), /denied/],
    ['guesses what a hidden file holds', '--- a/.env\n+++ b/.env\n@@ -1 +1 @@\n-A=2\n+A=3\n', /denied/],
    ['hides its size', moving('long.txt', 'copy.txt', 'copy'), /more than its lines show/],
    ['writes a masked secret', adding('x', '100644', '[REDACTED:jwt]'), /masked secret/],
    ['is no patch', 'hello\n', /git refused/],
  ])('is refused if it %s', (_, patch, reason) =>
    expect(call('git_status', { patch })).rejects.toThrow(reason),
  );

  test('is not run for a project without a sandbox', () =>
    expect(call('run_command')).rejects.toThrow('projects.shop.sandbox.test'));
});

test("a patch is text, and the file stays in the project's encoding", async () => {
  const repo = new TestRepository({ files: { '价.txt': iconv.encode('价格\n一\n', 'gbk') } });
  const { call } = changeToolsOn(repo, { settings: { repo: { encoding: 'gbk' } } });
  const first = await call('write_file', { path: '价.txt', replaces: '一', content: '二' });
  const { patch } = await call('write_file', { ...first, path: '价.txt', replaces: '二', content: '三' });
  expect(patch).toContain(' 价格\n-一\n+三\n');
});

test('an unlisted command, a deletion and a change over 200 lines each need a person', () => {
  const project: any = { sandbox: { test: 'npm test', commands: ['npm run lint'] } };
  const why = (args) => changeTools.run_command.approval(args, project);
  const ofLines = (count: number) =>
    `--- /dev/null\n+++ b/x\n@@ -0,0 +1,${count} @@\n${'+++ x\n'.repeat(count)}`;

  expect([why({}), why({ command: 'npm run lint', patch: ofLines(200) })]).toEqual([undefined, undefined]);
  expect(why({ command: 'npm test; true' })).toContain('does not list');
  expect(why({ patch: ofLines(201) })).toContain('201 lines');
  expect(why({ patch: moving('a', 'b') })).toContain('deletes');
  expect(changeTools.write_file.approval({ path: 'a', content: null })).toContain('deletes');
});

describe('propose_change', () => {
  function setUp(event = {}) {
    const repo = new TestRepository({ files: { 'a.txt': 'a\n' } });
    const asked: any[] = [];
    const forge = {
      tools: { open_pull_request: async (args) => ({ number: asked.push(args), created: true }) },
    };
    const { call } = changeToolsOn(repo, {
      settings: { repo: { forge: 'code', name: 'acme/shop' } },
      event,
      forge,
    });
    const change = { rev: repo.commits[0], patch: adding('b.txt'), title: 'Add b', body: 'from a log' };
    return { repo, asked, propose: (args = {}) => call('propose_change', { ...change, ...args }) };
  }

  test('pushes one tagged commit to a new branch, however often it is repeated', async () => {
    const { repo, asked, propose } = setUp({ visibility: 'private' });
    const { branch, commit } = await propose();

    expect(await propose()).toMatchObject({ branch, commit });
    expect(repo.git('branch', '--format=%(refname:short)')).toBe(`main\n${branch}`);
    expect(repo.git('log', '--format=%B', `main..${branch}`)).toBe(`Add b\n\n[MCP:${TRACE}]`);
    expect(repo.git('diff', '--name-only', 'main', branch)).toBe('b.txt');
    expect(asked[0]).toMatchObject({ head: branch, body: `from a log [MCP:${TRACE}]` });
  });

  test('leaves the body out where the repository may be public', async () => {
    const { asked, propose } = setUp();
    await propose();
    expect(asked[0].body).toBe(`[MCP:${TRACE}]`);
  });

  test('never moves a branch that exists', async () => {
    const { repo, propose } = setUp();
    const { branch } = await propose();
    repo.git('branch', '--force', branch, 'main');

    await expect(propose()).rejects.toThrow('was not accepted');
    expect(repo.git('rev-parse', branch)).toBe(repo.commits[0]);
  });

  test('gives up when the server declines the branch', async () => {
    const { repo, asked, propose } = setUp();
    const hook = join(repo.dir, '.git/hooks/pre-receive');
    mkdirSync(join(hook, '..'));
    writeFileSync(hook, '#!/bin/sh\nexit 1\n');
    chmodSync(hook, 0o755);

    await expect(propose()).rejects.toBeInstanceOf(Refused);
    expect(asked).toEqual([]);
  });

  test('brings no commit along that is not on the base', async () => {
    const { repo, propose } = setUp();
    const rev = repo.pullRequest(1, { files: { 'c.txt': 'c\n' } });
    await expect(propose({ rev })).rejects.toThrow('is not on the default branch');
  });
});
