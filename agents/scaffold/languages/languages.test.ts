import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { hostileDrafts } from '../../../test/support/scaffold.ts';
import { scratchDir } from '../../../test/support/scratch.ts';
import { parse } from '../../analysis/review/parsers.ts';
import { patchAdding } from '../patch.ts';
import { inert, literal } from './text.ts';

it.each([
  ['ts', 'TypeScript', 'call_expression', 3],
  ['py', 'python', 'function_definition', 2],
  ['java', 'java', 'method_declaration', 2],
  ['go', 'go', 'func_literal', 2],
])('writes .%s files that apply and parse, whatever a ticket says', (extension, parser, kind, count) => {
  const drafts = hostileDrafts(extension);
  const files = drafts.flatMap(({ tests, source }) => [tests, source]);
  const dir = scratchDir();
  execFileSync('git', ['apply', '--whitespace=error'], { cwd: dir, input: patchAdding(files) });

  for (const { path, text } of files) {
    expect(readFileSync(join(dir, path), 'utf8')).toBe(text);
    expect(
      parse(parser, text)
        .root()
        .findAll({ rule: { kind: 'ERROR' } }),
      text,
    ).toEqual([]);
  }
  for (const { tests, framework } of drafts) {
    const found = parse(parser, tests.text).root().findAll({ rule: { kind } });
    expect(found, tests.text).toHaveLength(count + (framework === 'JUnit 3' ? 1 : 0));
  }
});

it('keeps the text in a literal', () => {
  fc.assert(
    fc.property(fc.string({ unit: 'binary' }), (text) => JSON.parse(literal(text)) === inert(text)),
    { seed: 1 },
  );
});

it('lets no pragma and no Java escape through', () => {
  expect(inert('@vitest-environment ./evil \\u000a')).toBe('@ vitest-environment ./evil \\ u000a');
});
