import { chmodSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { MAIN, signalbox } from '../../test/support/cli.ts';
import { TestRepository } from '../../test/support/git.ts';
import { writeFiles } from '../../test/support/scratch.ts';
import type { Request } from '../review/change.ts';
import { reviewLocally } from '../review/run.ts';

const LEAK = `login('ghp_${'a1B2'.repeat(9)}');\n`;
const RULE = 'id: no-alert\nlanguage: js\nrule: { pattern: alert($A) }\nfix: notify($A)\n';

async function found({ dir }: TestRepository, request: Partial<Request> = {}) {
  const { findings } = await reviewLocally({ repo: dir, ...request });
  return findings.map(({ rule, file, line }) => `${rule} ${file}:${line}`);
}

test('it tells the working tree, the index and a range apart, and writes nothing to the repository', async () => {
  const repo = new TestRepository({ files: { 'a.js': LEAK, 'gone.js': '', '.gitignore': 'ignored.js\n' } });
  repo.git('switch', '--create', 'topic');
  repo.commit({ files: { 'committed.js': LEAK } });
  writeFiles(repo.dir, { 'a.js': `${LEAK}debugger;\n` });
  repo.git('add', 'a.js');
  writeFiles(repo.dir, {
    'a.js': `${LEAK}\n\n${LEAK}`,
    'new/b.js': LEAK,
    'ignored.js': LEAK,
    'inner/c.js': LEAK,
  });
  repo.git('init', '--quiet', 'inner');
  rmSync(join(repo.dir, 'gone.js'));
  symlinkSync('nowhere', join(repo.dir, 'link.js'));
  const stored = () => [
    readdirSync(join(repo.dir, '.git'), { recursive: true }),
    repo.git('ls-files', '--stage'),
  ];
  const before = stored();

  expect(await found(repo, { repo: join(repo.dir, 'new') })).toEqual(['secret a.js:4', 'secret new/b.js:1']);
  expect(await found(repo, { staged: true })).toEqual(['debugger a.js:2']);
  expect(await found(repo, { base: 'main' })).toEqual(['secret committed.js:1']);
  expect(await found(repo, { base: 'main..topic', repo: join(repo.dir, '.git') })).toEqual([
    'secret committed.js:1',
  ]);
  expect(await found(repo, { base: 'topic...main' })).toEqual([]);
  expect(stored()).toEqual(before);
});

test('a repository with no commit, and files of any name', async () => {
  const repo = new TestRepository();
  const names = ['-a.js', ':(top)*.js', 'a "b"\t\\c.js', 'line\nbreak.js', '订单 é.js'];
  writeFiles(repo.dir, Object.fromEntries(names.map((name, at) => [name, `first(${at});\n`])));
  expect(await found(repo, { staged: true })).toEqual([]);
  expect((await reviewLocally({ repo: repo.dir })).review.files).toBe(names.length);
  repo.commit({});
  writeFiles(repo.dir, Object.fromEntries(names.map((name, at) => [name, `first(${at});\n${LEAK}`])));
  expect(await found(repo)).toEqual(names.map((name) => `secret ${name}:2`));
});

test('neither git’s settings nor the way a file is saved change the findings', async () => {
  const saves: Record<string, (text: string) => string | Buffer> = {
    bom: (text) => `\ufeff${text}`,
    crlf: (text) => text.replaceAll('\n', '\r\n'),
    hidden: String,
    utf16: (text) => Buffer.from(`\ufeff${text}`, 'utf16le'),
  };
  const saved = (text: string) =>
    Object.fromEntries(Object.entries(saves).map(([name, save]) => [`${name}.js`, save(text)]));
  const repo = new TestRepository({ files: saved(LEAK) });
  writeFiles(repo.dir, { ...saved(`${LEAK}run();\n${LEAK}`), '.git/info/attributes': 'hidden.js -diff\n' });
  const settings =
    'diff.noprefix=true diff.external=false color.ui=always diff.context=9 diff.interHunkContext=9 diff.relative=true diff.renames=false core.autocrlf=true core.safecrlf=true core.splitIndex=true';
  for (const setting of settings.split(' ')) repo.git('config', ...setting.split('='));
  expect(await found(repo)).toEqual(Object.keys(saves).map((name) => `secret ${name}.js:3`));
});

test('a range is held to its target’s rules, and the working tree to its own', async () => {
  const repo = new TestRepository(
    { files: { '.signalbox/rules/a.yml': RULE } },
    { files: { '.signalbox/rules/a.yml': `${RULE}files: [src]\n`, 'a.js': 'alert(1);\n' } },
  );
  expect(await found(repo, { base: 'HEAD~' })).toEqual(['no-alert a.js:1']);
  expect(await found(repo)).toEqual(['idle-rule .signalbox/rules/a.yml:undefined']);
});

test('what a merge brings in is not the committer’s', async () => {
  const repo = new TestRepository({ files: { 'a.js': 'a();\n' } });
  const theirs = repo.pullRequest(1, { files: { 'a.js': `a();\n${LEAK}`, 'b.js': LEAK } });
  repo.git('merge', '--no-ff', '--no-commit', theirs);
  writeFiles(repo.dir, { 'a.js': `a();\n${LEAK}debugger;\n` });
  expect(await found(repo)).toEqual(['debugger a.js:3']);
});

test('as a pre-commit hook it stops a leak, also under `commit --all`, until that is silenced', () => {
  const repo = new TestRepository({ files: { 'a.js': '' } });
  writeFiles(repo.dir, {
    '.git/hooks/pre-commit': `#!/bin/sh\nexec '${process.execPath}' '${MAIN}' review --staged\n`,
    'a.js': LEAK,
  });
  chmodSync(join(repo.dir, '.git/hooks/pre-commit'), 0o755);
  const commit = () => repo.git('commit', '--all', '--message', 'Log in');
  expect(commit).toThrow(/a\.js:1: error: A secret \(github token\).*\[secret\]/);
  writeFiles(repo.dir, { 'a.js': `// signalbox-ignore[secret] it is revoked\n${LEAK}` });
  expect(commit()).toContain('Log in');
});

test('it prints JSON and SARIF without the secret, and exits by what it found', async () => {
  const repo = new TestRepository({ files: { '.signalbox/rules/a.yml': RULE } });
  writeFiles(repo.dir, { 'a b.js': `alert(1);\n// signalbox-ignore[secret] it is revoked\n${LEAK}` });
  const run = (...args: string[]) => signalbox(['review', '--repo', repo.dir, ...args]);
  const [json, sarif, wrong] = await Promise.all([
    run('--json'),
    run('--sarif', '--fail-on', 'warning'),
    run('--base', 'nope'),
  ]);
  expect(json).toMatchObject({
    status: 0,
    json: {
      findings: [{ file: 'a b.js', line: 1, severity: 'warning', rule: 'no-alert', message: 'no-alert' }],
      silenced: [{ line: 3, reason: 'it is revoked' }],
    },
  });
  expect(sarif.status).toBe(1);
  expect(sarif.json.runs[0].results).toMatchObject([
    {
      locations: [{ physicalLocation: { artifactLocation: { uri: 'a%20b.js' }, region: { startLine: 1 } } }],
      fixes: [{ artifactChanges: [{ replacements: [{ insertedContent: { text: 'notify(1);' } }] }] }],
    },
    { ruleId: 'secret', suppressions: [{ justification: 'it is revoked' }] },
  ]);
  expect(json.stdout + sarif.stdout).not.toContain('ghp_');
  expect(wrong).toMatchObject({ status: 2, stdout: '', stderr: expect.stringContaining('"nope"') });
});
