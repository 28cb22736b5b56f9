import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { MAIN, signalbox } from '../../test/support/cli.ts';
import { TestRepository } from '../../test/support/git.ts';
import { scratchDir, writeFiles } from '../../test/support/scratch.ts';

const FILE = 'src/größe 1.js';
const source = (title: string, rate: number) =>
  `// ${title}\r\n${'\r\n'.repeat(9)}const TAX_RATE = ${rate};\r\n`;
const TEST = ['sh', '-c', `test ! -e built && touch built && grep -q 'RATE = 19' '${FILE}'`];

let repo: TestRepository;
beforeAll(() => {
  repo = new TestRepository(
    { files: { [FILE]: source('Tax', 19), '.gitignore': 'built\n' } },
    { files: { 'a.txt': '1' } },
    {
      message: 'Tidy',
      files: { [FILE]: source('Taxes', 16), 'a.txt': null, 'logo.png': Buffer.from([0, 1]), 'test/x.js': '' },
    },
    { files: { 'b.txt': '2' } },
  );
});

const argsFor = (command: string[], options: string[] = []) => [
  ...['bisect', '--repo', repo.dir, '--good', 'main~3', '--bad', 'main'],
  ...options,
  '--',
  ...command,
];

test("it proves the commit and its hunk, and leaves the user's repository as it was", async () => {
  writeFiles(repo.dir, { 'b.txt': 'unsaved', untracked: 'mine' });
  const state = () => [repo.git('status', '--porcelain'), repo.git('reflog'), repo.git('worktree', 'list')];
  const [before, TMPDIR] = [state(), scratchDir()];
  const { status, json } = await signalbox(argsFor(TEST, ['--json']), { env: { TMPDIR } });

  expect(status).toBe(0);
  expect(json).toMatchObject({ verdict: 'proved', commit: repo.commits[2], runs: json.trials.length });
  expect(json.narrowing).toMatchObject({
    of: 5,
    hunks: [{ file: FILE, diff: expect.stringContaining('+const TAX_RATE = 16') }],
  });
  expect([state(), readdirSync(TMPDIR)]).toEqual([before, []]);
});

test('it starts from the suspect of a saved failure, and says what it saw', async () => {
  const failure = join(
    scratchDir({ log: `\ufeffError: TAX_RATE is wrong\r\n    at /ci/${FILE}:11:1\r\n` }),
    'log',
  );
  const { stdout, stderr } = await signalbox(argsFor(TEST, ['--failure', failure]));
  expect(stderr.split('\n')[1]).toBe(`fail  ${repo.commits[2].slice(0, 7)}`);
  expect(stdout).toMatch(/^Proved: \w{7} Tidy\nThe command fails (\d) of \1 at \w{7}, and passes 3 of 3/);
});

test.each([
  ['true', 0, 'flaky'],
  ['false', 0, 'environment'],
  ['exit 125', 0, 'unknown'],
  ['kill $$', 1, 'unknown'],
])('`%s` ends with status %i as %s, and names no commit', async (script, status, verdict) => {
  const result = await signalbox(argsFor(['sh', '-c', script], ['--json']));
  expect(result).toMatchObject({ status, json: { verdict } });
  expect(result.json).not.toHaveProperty('commit');
});

test.each([
  [['--good', 'main', '--bad', 'main~1'], 'true', 'swapped'],
  [['--good', 'nope'], 'true', 'no commit, branch or tag "nope"'],
  [['--failure', 'missing.log'], 'true', 'Cannot read missing.log'],
  [[], './untracked', 'only committed files'],
])('%j -- %s is wrong usage', async (options, command, message) => {
  const result = await signalbox(argsFor([command], ['--json', ...options]));
  expect(result).toMatchObject({ status: 2, stdout: '', stderr: expect.stringContaining(message) });
});

test("it works in a shallow clone's linked worktree, on commits that no local branch has", async () => {
  const [clone, worktree] = [scratchDir(), scratchDir()];
  repo.git('clone', '--quiet', '--depth=3', `file://${repo.dir}`, clone);
  repo.git('-C', clone, 'reset', '--hard', 'HEAD~2');
  repo.git('-C', clone, 'worktree', 'add', '--detach', worktree);
  const args = ['bisect', '--json', '--no-narrow', '--good', 'main', '--bad', 'origin/main', '--', ...TEST];
  expect((await signalbox(args, { cwd: worktree })).json).toMatchObject({ commit: repo.commits[2] });
});

test('an interruption removes the checkout', async () => {
  const [TMPDIR, started] = [scratchDir(), join(scratchDir(), 'started')];
  const args = argsFor(['sh', '-c', 'touch "$0"; sleep 600', started]);
  const child = spawn(process.execPath, [MAIN, ...args], { env: { ...process.env, TMPDIR } });
  await expect.poll(() => existsSync(started)).toBe(true);
  child.kill('SIGINT');
  expect([await once(child, 'exit'), readdirSync(TMPDIR)]).toEqual([[130, null], []]);
});
