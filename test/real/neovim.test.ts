import { execFile } from 'node:child_process';
import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { MAIN, ROOT } from '../support/cli.ts';
import { TestRepository } from '../support/git.ts';
import { scratchDir } from '../support/scratch.ts';

const RULE = `id: no-print
language: Python
message: Use the logger.
rule: { pattern: "print($$$ALL)" }
fix: log($$$ALL)
`;

/** Types a line without saving it, and takes the quick fix. */
const SESSION = `
local function await(count)
  assert(vim.wait(40000, function() return #vim.diagnostic.get(0) == count end, 20), 'no ' .. count .. ' diagnostics')
  return vim.diagnostic.get(0)
end
vim.cmd.edit('src/cart.py')
local opened = await(1)
vim.api.nvim_buf_set_lines(0, 0, 0, false, { 'if "😀": print("😀")' })
local typed = await(2)
vim.api.nvim_win_set_cursor(0, { 1, 0 })
vim.lsp.buf.code_action({ apply = true, filter = function(action) return action.isPreferred end })
await(1)
io.stdout:write(vim.json.encode({ opened = opened, typed = typed, fixed = vim.fn.getline(1) }))
`;

test("Neovim gets diagnostics and a fix with the manual's snippet", async () => {
  const [, snippet] = /```lua\n(.*?)```/s.exec(readFileSync(`${ROOT}docs/editor.md`, 'utf8'));
  const repo = new TestRepository({
    files: { '.signalbox/rules/print.yml': RULE, 'src/cart.py': 'print(1)\r\n' },
  });
  repo.git('checkout', '--quiet', '-b', 'topic');
  repo.commit({ files: { 'src/cart.py': 'print(1)\r\nbreakpoint()\r\n' } });
  const home = scratchDir({
    'init.lua': snippet,
    'session.lua': SESSION,
    'bin/signalbox': `#!/bin/sh\nexec "${process.execPath}" "${MAIN}" "$@"\n`,
  });
  chmodSync(join(home, 'bin/signalbox'), 0o755);

  const { stdout } = await promisify(execFile)(
    'nvim',
    ['--headless', '-n', '-i', 'NONE', '-u', join(home, 'init.lua'), '-l', join(home, 'session.lua')],
    { cwd: repo.dir, env: { HOME: home, LANG: 'C.UTF-8', PATH: `${home}/bin:${process.env.PATH}` } },
  );
  const { opened, typed, fixed } = JSON.parse(stdout);
  expect(opened).toMatchObject([{ lnum: 1, source: 'signalbox', code: 'debugger' }]);
  expect(typed).toContainEqual(
    expect.objectContaining({
      lnum: 0,
      end_col: Buffer.byteLength('if "😀": print("😀")'),
      message: 'Use the logger.',
    }),
  );
  expect(fixed).toBe('if "😀": log("😀")');
});
