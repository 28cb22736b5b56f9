import { symlinkSync } from 'node:fs';
import { basename, join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { TextDocument } from 'vscode-languageserver-textdocument';
import { TestRepository } from '../../../test/support/git.ts';
import { scratchDir, writeFiles } from '../../../test/support/scratch.ts';
import { changesFor } from './changes.ts';
import { readerOf } from './files.ts';
import { fitChange } from './fit.ts';

const BEFORE = 'a\nb\nc\nd\ne\n';
const change = { uri: 'file:///x', before: BEFORE, after: 'a\nb\nC\nC2\nd\ne\n' };
const edited = (text: string, { edits }: any) =>
  TextDocument.applyEdits(TextDocument.create('x', '', 0, text), edits);

describe('fitting a change', () => {
  test.each([
    ['nothing', BEFORE, change.after],
    ['lines above and below', 'new\nA\nb\nc\nd\ne\nf', 'new\nA\nb\nC\nC2\nd\ne\nf'],
    ['a deletion above', 'b\nc\nd\ne\n', 'b\nC\nC2\nd\ne\n'],
    ['other line breaks', BEFORE.replaceAll('\n', '\r\n'), change.after.replaceAll('\n', '\r\n')],
  ])('keeps %s', (_, current, text) => {
    expect(fitChange(change, current)).toMatchObject({ text });
    expect(edited(current, fitChange(change, current))).toBe(text);
  });

  test.each(['a\nb\nc!\nd\ne\n', 'a\nb\nd\ne\n', 'a\nb\nc\nmine\nd\ne\n', '', undefined])(
    'gives no edit for %j',
    (current) => expect(fitChange(change, current)).toEqual({ conflict: expect.any(String) }),
  );

  test('neither creates over a file, nor deletes one that was edited', () => {
    expect(fitChange({ uri: 'x', after: 'new' }, '')).toEqual({ conflict: 'exists already' });
    expect(fitChange({ uri: 'x', before: 'a\r\n' }, 'a\n')).toEqual({ edits: [], text: '' });
    expect(fitChange({ uri: 'x', before: 'a\n' }, 'a\nb')).toHaveProperty('conflict');
  });

  test('never loses what was typed, and its edits give the text that it shows', () => {
    const text = fc.string({ unit: fc.constantFrom('a\n', 'b\n', '\n', '}\n', 'c'), maxLength: 20 });
    fc.assert(
      fc.property(text, text, fc.nat(40), fc.nat(40), fc.nat(4), (before, words, typedAt, at, length) => {
        const proposal = { uri: 'x', before, after: before.slice(0, at) + words + before.slice(at + length) };
        expect(edited(before, fitChange(proposal, before))).toBe(proposal.after);
        const current = `${before.slice(0, typedAt)}MINE${before.slice(typedAt)}`;
        const result = fitChange(proposal, current);
        if ('conflict' in result) return;
        expect(result.text).toContain('MINE');
        expect(edited(current, result)).toBe(result.text);
      }),
      { seed: 17, numRuns: 500 },
    );
  });
});

describe("a suggestion's changes", () => {
  const changesIn = async (dir: string, suggestion: any, buffer?: string) =>
    (
      await changesFor(
        suggestion,
        readerOf(dir, () => buffer),
      )
    ).map(({ uri, ...texts }) => ({
      name: decodeURIComponent(basename(uri)),
      ...texts,
    }));

  test('a snippet replaces its lines of the open buffer', async () => {
    const snippet = { type: 'inline_snippet', file: 'x.js', line: 2, end_line: 4, content: 'B' };
    const dir = scratchDir({ 'x.js': 'saved\n' });
    expect(await changesIn(dir, snippet, BEFORE)).toEqual([
      { name: 'x.js', before: BEFORE, after: 'a\nB\ne\n' },
    ]);
    await expect(changesIn(dir, snippet)).rejects.toThrow('x.js has no such lines');
    await expect(changesIn(dir, { ...snippet, content: '[REDACTED:token]' }, BEFORE)).rejects.toThrow(
      'masked',
    );
  });

  test("git's patch edits, creates, deletes and renames, also in a checkout with CRLF and a BOM", async () => {
    const repo = new TestRepository(
      { files: { '价格 表.js': '\ufeffa\nb\n', gone: 'bye\n', old: BEFORE } },
      { files: { '价格 表.js': '\ufeffA\nb\n', gone: null, old: null, renamed: BEFORE, fresh: 'hello\n' } },
    );
    const patch = { type: 'diff_patch', content: `${repo.git('diff', 'HEAD~', 'HEAD')}\n` };
    repo.git('checkout', '--quiet', 'HEAD~');
    writeFiles(repo.dir, { '价格 表.js': '\ufeffa\r\nb\r\n' });
    expect(await changesIn(repo.dir, patch)).toEqual([
      { name: 'fresh', after: 'hello\n' },
      { name: 'gone', before: 'bye\n' },
      { name: 'renamed', after: BEFORE },
      { name: 'old', before: BEFORE },
      { name: '价格 表.js', before: 'a\r\nb\r\n', after: 'A\r\nb\r\n' },
    ]);
    writeFiles(repo.dir, { '价格 表.js': 'mine\nb\n' });
    await expect(changesIn(repo.dir, patch)).rejects.toThrow('价格 表.js differs from the commit');
  });

  test.each([
    '../x',
    '/x',
    'a//x',
    '.git/config',
    '.GIT./config',
    'git~1/config',
    'a\\..\\x',
    'C:x',
    'link/x',
    '',
  ])('%j is out of reach', async (file) => {
    const dir = scratchDir();
    symlinkSync(scratchDir(), join(dir, 'link'));
    await expect(changesIn(dir, { type: 'full_file', file, content: 'x' })).rejects.toThrow('no plain file');
  });

  test("a hidden folder that is not git's is within reach", async () => {
    const suggestion = { type: 'full_file', file: '.github/ci.yml', content: 'x' };
    expect(await changesIn(scratchDir(), suggestion)).toEqual([{ name: 'ci.yml', after: 'x' }]);
  });
});
