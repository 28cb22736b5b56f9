import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, it } from 'vitest';
import { signalbox } from '../../test/support/cli.ts';
import { TestRepository } from '../../test/support/git.ts';
import { scratchDir } from '../../test/support/scratch.ts';

const FAILURE = '\ufeffError: no total\r\n    at total (/ci/src/cart.js:2:3)\r\n';

let repo;
let bare;
beforeAll(() => {
  repo = new TestRepository(
    { files: { 'src/cart.js': 'function total(a) {\n  return a;\n}\n' } },
    { message: 'Break \u001b[31mit', files: { 'src/cart.js': 'function total(a) {\n  throw a;\n}\n' } },
    { files: { 'README.md': 'Hello' } },
  );
  bare = scratchDir();
  repo.git('clone', '--quiet', '--bare', '.', bare);
  for (const [key, value] of Object.entries({
    'color.ui': 'always',
    'diff.noprefix': 'true',
    'log.decorate': 'full',
  }))
    repo.git('config', key, value);
});

const snapshot = (dir) =>
  readdirSync(dir, { recursive: true }).map((name) => [name, statSync(join(dir, `${name}`)).mtimeMs]);

it('ranks commits and files in a repository, bare or not, and leaves it untouched', async () => {
  for (const dir of [repo.dir, bare]) {
    const before = snapshot(dir);
    const at = ['--repo', dir, '--rev', 'main', '--json'];
    const { suspects } = (await signalbox(['suspects', ...at, '--last', '2'], { input: FAILURE })).json;
    expect(suspects.map(({ commit }) => commit)).toEqual(repo.commits.slice(1));
    const { files } = (await signalbox(['locate', ...at], { input: 'The cart total is wrong' })).json;
    expect(files).toMatchObject([{ path: 'src/cart.js', reasons: expect.any(Array) }]);
    expect(snapshot(dir)).toEqual(before);
  }
});

it('tells people the reasons, from any folder of the checkout', async () => {
  const { stdout } = await signalbox(['suspects'], { input: FAILURE, cwd: join(repo.dir, 'src') });
  expect(stdout).toMatch(
    /^ *\d+% {2}\w{7} Break it \(Ada, 2024-01-01\)\n +- changed `total` in `src\/cart.js`, on a line/,
  );
});

it.each([
  [['--rev', 'nope'], FAILURE, 'no commit, branch or tag "nope"'],
  [['--repo', '/nowhere'], FAILURE, 'is not a git repository'],
  [['--last', '0'], FAILURE, 'whole number'],
  [[], ' \n', 'on standard input'],
])('explains wrong usage: %j', async (args, input, message) => {
  const { status, stdout, stderr } = await signalbox(['suspects', '--json', ...args], {
    input,
    cwd: repo.dir,
  });
  expect({ status, stdout }).toEqual({ status: 2, stdout: '' });
  expect(stderr).toContain(message);
});

it('refuses a ticket that is not UTF-8, and names the way out', async () => {
  const input: any = Buffer.from('total \xb6\xa9\xb5\xa5', 'latin1');
  expect(await signalbox(['locate', '--repo', bare], { input })).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/not UTF-8.*--encoding/),
  });
});
