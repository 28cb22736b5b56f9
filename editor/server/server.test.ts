import { once } from 'node:events';
import { rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { signalbox } from '../../test/support/cli.ts';
import { TestRepository } from '../../test/support/git.ts';
import { TestEditor, uriOf } from '../../test/support/lsp.ts';
import { scratchDir, writeFiles } from '../../test/support/scratch.ts';

const NO_CONSOLE = `id: no-console
language: TypeScript
severity: error
message: Log through the logger.
files: [src/**]
rule: { pattern: "console.log($$$ALL)" }
fix: logger.info($$$ALL)
`;
const RULES = { '.signalbox/rules/logging.yml': NO_CONSOLE };

let editor: TestEditor;
beforeAll(async () => {
  editor = await new TestEditor().start([]);
});

const folders = (dir: string) => [{ uri: uriOf(dir), name: 'a' }];

async function addFolder(dir: string) {
  await editor.tell('workspace/didChangeWorkspaceFolders', { event: { added: folders(dir), removed: [] } });
  return (path: string) => uriOf(join(dir, path));
}

test('outside a repository every line counts, on opening, changing and saving, until the file is closed', async () => {
  const at = await addFolder(scratchDir(RULES));
  const uri = at('src/not yet/there.ts');
  expect(await editor.open(uri, 'console.log(1);\n')).toEqual(['1 no-console']);
  expect(editor.diagnostics(uri)).toMatchObject([
    { severity: 1, source: 'signalbox', message: 'Log through the logger.' },
  ]);
  expect(await editor.change(uri, '\ndebugger;\n')).toEqual(['2 debugger']);
  expect(await editor.save(uri)).toEqual(['2 debugger']);
  expect(await editor.close(uri)).toEqual([]);
});

test('in a repository only the change counts, and it lasts until it has reached a mainline', async () => {
  const repo = new TestRepository({ files: { ...RULES, 'src/a.ts': 'console.log(1);\n' } });
  repo.git('checkout', '--quiet', '-b', 'topic');
  const uri = (await addFolder(join(repo.dir, 'src')))('a.ts');
  expect(await editor.open(uri)).toEqual([]);
  const text = 'console.log(1);\nconsole.log(2);\n';
  expect(await editor.change(uri, text)).toEqual(['2 no-console']);
  repo.commit({ files: { 'src/a.ts': text } });
  await editor.close(uri);
  expect(await editor.open(uri)).toEqual(['2 no-console']);

  repo.git('checkout', '--quiet', '-B', 'main');
  await expect.poll(() => editor.shown(uri)).toEqual([]);
});

test('the editor and the terminal give the same findings for the same change', async () => {
  const idle = NO_CONSOLE.replace('no-console', 'idle').replace('src/**', 'src');
  const old = 'console.log(1);\r\nconsole.log(2);\r\n';
  const repo = new TestRepository({
    files: { ...RULES, '.signalbox/rules/idle.yml': idle, 'src/a.ts': old },
  });
  const files = {
    'src/a.ts': `\ufeffconsole.log('😀');\r\n${old}debugger; // signalbox-ignore[debugger] wanted\r\n`,
    'src/big.ts': `${'// filler\n'.repeat(110_000)}console.log(3);\n<<<<<<< ours\n=======\n>>>>>>> theirs\n`,
    'b.py': `import yaml\nkey = "ghp_${'a1B2c3D4e5F6'.repeat(3)}"\nbreakpoint()\n`,
    '.env': 'A=1\n',
  };
  writeFiles(repo.dir, files);
  const at = await addFolder(repo.dir);
  const shown = [];
  for (const file of [...Object.keys(files), '.signalbox/rules/idle.yml']) {
    await editor.open(at(file));
    for (const { range, code, severity, message } of editor.diagnostics(at(file)))
      shown.push(
        [file, range.start.line + 1, ['error', 'warning', 'info'][severity - 1], code, message].join(),
      );
  }
  const { findings } = (await signalbox(['review', '--json', '--repo', repo.dir])).json;
  expect(findings.length).toBeGreaterThanOrEqual(6);
  expect(shown.sort()).toEqual(
    findings
      .map(({ file, line, severity, rule, message }) => [file, line ?? 1, severity, rule, message].join())
      .sort(),
  );
});

test('what a merge under way brings in from the mainline is no change', async () => {
  const repo = new TestRepository({}, { files: { 'a.js': 'debugger;\n' } });
  repo.git('checkout', '--quiet', '-b', 'topic', 'HEAD~');
  repo.commit({ files: { 'b.js': 'debugger;\n' } });
  repo.git('merge', '--no-commit', 'main');
  expect(await editor.open(uriOf(join(repo.dir, 'a.js')))).toEqual([]);
  expect(await editor.open(uriOf(join(repo.dir, 'b.js')))).toEqual(['1 debugger']);
});

test('a commit that is not pushed is part of the change', async () => {
  const repo = new TestRepository({}, { files: { 'a.js': 'debugger;\n' } });
  repo.git('update-ref', 'refs/remotes/origin/main', 'HEAD~');
  const uri = uriOf(join(repo.dir, 'a.js'));
  expect(await editor.open(uri)).toEqual(['1 debugger']);
  repo.git('update-ref', 'refs/remotes/origin/main', 'HEAD');
  await editor.save(uri);
  await expect.poll(() => editor.shown(uri)).toEqual([]);
});

test('an ignored file, a moved one and other line ends are no change, and a link leads to the same rules', async () => {
  const files = { ...RULES, '.gitignore': '.env\nout/\n', 'old.js': 'debugger;\n', 'crlf.js': 'debugger;\n' };
  const repo = new TestRepository({ files });
  repo.git('mv', 'old.js', 'new.js');
  const link = join(scratchDir(), 'link');
  symlinkSync(repo.dir, link);
  const at = await addFolder(link);
  expect(await editor.open(at('.env'), 'A=1\n')).toEqual([]);
  expect(await editor.open(at('out/a.js'), 'debugger;\n')).toEqual([]);
  expect(await editor.open(at('new.js'))).toEqual([]);
  expect(await editor.open(at('crlf.js'), '\ufeffdebugger;\r\n')).toEqual([]);
  expect(await editor.open(at('src/新 #1.ts'), 'console.log(1);\n')).toEqual(['1 no-console']);
});

test('rules are read again when they come, break and go, and each folder has its own', async () => {
  const dir = scratchDir();
  const [at, other] = [await addFolder(dir), await addFolder(scratchDir(RULES))];
  const [uri, rules] = [at('src/a.ts'), at('.signalbox/rules/deep/logging.yml')];
  expect(await editor.open(uri, 'console.log(1);\n')).toEqual([]);
  expect(await editor.open(other('src/a.ts'), 'console.log(1);\n')).toEqual(['1 no-console']);

  writeFiles(dir, { '.signalbox/rules/deep/logging.yml': NO_CONSOLE });
  await expect.poll(() => editor.shown(uri)).toEqual(['1 no-console']);
  writeFiles(dir, { '.signalbox/rules/deep/logging.yml': NO_CONSOLE.replace('TypeScript', 'Cobol') });
  await expect.poll(() => editor.diagnostics(rules)?.[0]?.message).toContain('"Cobol" is not supported');
  await expect.poll(() => editor.shown(uri)).toEqual([]);
  rmSync(join(dir, '.signalbox'), { recursive: true });
  await expect.poll(() => editor.shown(rules)).toEqual([]);

  const removed = [{ uri: other(''), name: 'a' }];
  await editor.tell('workspace/didChangeWorkspaceFolders', { event: { added: [], removed } });
  await expect.poll(() => editor.shown(other('src/a.ts'))).toEqual([]);
});

test('a buffer with no file is checked by its language, and a view of an old version is not', async () => {
  expect(await editor.open('untitled:Untitled-1', 'breakpoint()\n', 'python')).toEqual(['1 debugger']);
  expect(await editor.open('file://', 'debugger;\n', 'javascript')).toEqual(['1 debugger']);
  expect(await editor.open('git:/a.js?HEAD', 'debugger;\n', 'javascript')).toEqual([]);
});

test('a fix is exact with a byte order mark, CRLF and astral characters', async () => {
  const uri = (await addFolder(scratchDir(RULES)))('src/a.ts');
  await editor.open(uri, "\ufeffconsole.log('😀');\r\n  /* 𝒳 */ console.log(\r\n    '😀',\r\n  ); \r\n");
  expect(editor.diagnostics(uri).map(({ range }) => range)).toEqual([
    { start: { line: 0, character: 1 }, end: { line: 0, character: 19 } },
    { start: { line: 1, character: 2 }, end: { line: 3, character: 4 } },
  ]);
  for (const line of [3, 1]) {
    const [fix] = await editor.actions(uri, line);
    expect(fix).toMatchObject({ title: 'Fix no-console', kind: 'quickfix', isPreferred: true });
    await editor.apply(uri, fix.edit);
  }
  expect(editor.textOf(uri)).toBe("\ufefflogger.info('😀');\r\n  /* 𝒳 */ logger.info('😀',); \r\n");
  expect(editor.shown(uri)).toEqual([]);
});

test('a silence asks for its reason, and holds once it has one', async () => {
  const uri = uriOf(join(scratchDir(), 'a.py'));
  await editor.open(uri, 'def f():\n    breakpoint()\n');
  await editor.apply(uri, (await editor.actions(uri, 2)).at(-1).edit);
  expect(editor.textOf(uri)).toBe('def f():\n    # signalbox-ignore[debugger] \n    breakpoint()\n');
  expect(editor.diagnostics(uri)[0].message).toContain('give a reason');
  expect(await editor.change(uri, editor.textOf(uri).replace('] ', '] it is the debugger'))).toEqual([]);
});

test('an old client with no git gets diagnostics and fixes, no more than the protocol, and a clean end', async () => {
  // A workspace's own config must never choose the hub.
  const dir = scratchDir({
    ...RULES,
    'signalbox.yaml': '',
    'data/login.json': '{"url":"http://127.0.0.1:1","token":"a"}',
  });
  const old = new TestEditor({ env: { PATH: '' }, cwd: dir });
  await old.start([], { workspace: { applyEdit: true } }, { workspaceFolders: undefined, rootPath: dir });
  const uri = uriOf(join(dir, 'src/a.ts'));
  expect(await old.open(uri, 'console.log(1);\n')).toEqual(['1 no-console']);

  old.connection.onRequest('workspace/applyEdit', async ({ edit }) => ({
    applied: !!(await old.apply(uri, edit)),
  }));
  const [{ command, arguments: args }] = await old.actions(uri, 1);
  await old.ask('workspace/executeCommand', { command, arguments: args });
  expect(old.textOf(uri)).toBe('logger.info(1);\n');

  await old.ask('shutdown');
  const ended = once(old.process, 'exit');
  await old.tell('exit');
  expect((await ended)[0]).toBe(0);
  expect(new Set(old.heard.map(({ method }) => method))).toEqual(
    new Set(['textDocument/publishDiagnostics']),
  );
  expect([...old.errors, ...editor.errors]).toEqual([]);
});
