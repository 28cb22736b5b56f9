import { win32 } from 'node:path';
import fc from 'fast-check';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { TextDocument } from 'vscode-languageserver-textdocument';
import { WhileActive } from './hub/activity.ts';
import { followLine } from './hub/follow-line.ts';
import { Lines } from './lines.ts';
import { fileOf, pathWithin, plainUri } from './paths.ts';
import { addedLines } from './review/added-lines.ts';
import { silenceEdit } from './review/silence.ts';

const SEEDED = { seed: 17, numRuns: 300 };
const linesOf = (text: string) => new Lines(TextDocument.create('', '', 0, text));

test("a line's range holds exactly that line, whatever is in the file", () => {
  const line = fc.string({ unit: fc.constantFrom('a', ' ', '😀', '汉', '\rb') });
  const file = [
    fc.array(line, { minLength: 1 }),
    fc.constantFrom('\n', '\r\n'),
    fc.constantFrom('', '\ufeff'),
  ] as const;
  fc.assert(
    fc.property(...file, (texts, ending, mark) => {
      const lines = linesOf(mark + texts.join(ending));
      expect(texts.map((_, index) => lines.document.getText(lines.whole(index + 1)))).toEqual(texts);
      expect(texts.map((_, index) => lines.document.getText(lines.codeOf(index + 1)))).toEqual(
        texts.map((each) => each.trim()),
      );
    }),
    SEEDED,
  );
});

test("Windows's paths and URIs", () => {
  expect(plainUri('file:///C:/My%20Shop/a.ts')).toBe(plainUri('file:///c%3A/My Shop/a.ts'));
  const file = fileOf('file:///c%3A/My%20Shop/src/a.ts');
  expect(pathWithin('C:/My Shop', file, win32)).toBe('src/a.ts');
  expect(pathWithin('C:\\My', file, win32)).toBeUndefined();
  expect(pathWithin('D:\\My Shop', file, win32)).toBeUndefined();
  expect(pathWithin('\\\\host\\share', fileOf('file://host/share/..a/b.ts'), win32)).toBe('..a/b.ts');
});

describe('added lines', () => {
  test('what is left without them was there before, in that order', () => {
    const file = fc.array(fc.constantFrom('a', 'b', 'c', 'd', ''), { minLength: 1 });
    fc.assert(
      fc.property(file, file, (before, after) => {
        const added = addedLines(before.join('\n'), after.join('\r\n'));
        const kept = after.filter((_, index) => !added.includes(index + 1));
        expect(before.map((text) => `${text};`).join('')).toMatch(
          new RegExp(kept.map((text) => `(?<=^|;)${text};`).join('.*')),
        );
        expect(addedLines(before.join('\n'), before.join('\r\n'))).toEqual([]);
      }),
      SEEDED,
    );
  });

  test('a copy counts, also in a file that is turned upside down', () => {
    expect(addedLines('a\nb\n', 'a\nb\na\n')).toEqual([3]);
    const many = Array.from({ length: 2000 }, (_, index) => `${index}`);
    expect(addedLines(many.join('\n'), [...many.toReversed(), '7', 'new'].join('\n'))).toEqual([2001, 2002]);
  });

  test('another encoding is no change', () => {
    expect(addedLines('a // \ufffd\ufffd\nb\n', 'a // 汉\nc\n')).toEqual([2]);
  });
});

describe('following a line', () => {
  const testOf = (name: string) => [`test('${name}', () => {`, '  expect(total()).toBe(3);', '});'];
  const fileWith = (...names: string[]) => names.flatMap(testOf).join('\n');

  test('it moves with its test, and ends when it is edited', () => {
    expect(followLine(fileWith('a', 'b'), fileWith('b', 'c', 'a'), 2)).toBe(8);
    expect(followLine(fileWith('a'), `\r\n${fileWith('a').replace('  ', '\t')}`, 2)).toBe(3);
    expect(followLine(fileWith('a', 'b'), fileWith('a', 'b').replace('3', '4'), 2)).toBeUndefined();
    expect(followLine('a', 'a', 5)).toBeUndefined();
  });

  test("it never lands on another test's line", () => {
    const names = fc.shuffledSubarray(['a', 'b', 'c', 'd', 'e']);
    fc.assert(
      fc.property(names, names, (others, now) => {
        const built = [...new Set([...others, 'a', 'b'])];
        const line = followLine(fileWith(...built), fileWith(...now), 3 * built.indexOf('a') + 2);
        expect(line).toBe(now.includes('a') ? 3 * now.indexOf('a') + 2 : undefined);
      }),
      SEEDED,
    );
  });
});

test.each([
  ['a.go', 'func f() {\r\n\tx()\r\n}', 2, '\t// signalbox-ignore[r] \r\n'],
  ['a.tsx', 'const a = <p>\n  <b />\n</p>;', 2, '  {/* signalbox-ignore[r]  */}\n'],
  ['a.vue', '<script>\nx();\n</script>\n<p />', 2, '// signalbox-ignore[r] \n'],
  ['a.vue', '<script>\nx();\n</script>\n<p />', 4, '<!-- signalbox-ignore[r]  -->\n'],
  ['a.js', '// signalbox-ignore[other] why\nx();', 2, ', r'],
  ['a.js', '// signalbox-ignore[r]\nx();', 2, undefined],
  ['a.mjs', 'q(`😀\nSELECT`);', 2, undefined],
  ['a.py', 'q("""\nSELECT""")', 2, undefined],
  ['a.py', 'a = 1 + \\\n  2', 2, undefined],
  ['a.json', '{\n"a": 1}', 2, undefined],
])('a silence in %s is a comment, or is not offered: %j', (path, text, line, written) => {
  expect(silenceEdit(linesOf(text), path, line, 'r')?.newText).toBe(written);
});

describe('asking the hub', () => {
  afterEach(() => void vi.useRealTimers());

  test('it keeps its distance while the user types, and stops when the user does', async () => {
    vi.useFakeTimers();
    const job = vi.fn(async () => {});
    const asking = new WhileActive(job);
    for (let second = 0; second < 45; second++) {
      asking.notice(30_000);
      await vi.advanceTimersByTimeAsync(1000);
    }
    expect(job).toHaveBeenCalledTimes(2);
    asking.notice(2000);
    await vi.advanceTimersByTimeAsync(1);
    expect(job).toHaveBeenCalledTimes(3);
    expect(vi.getTimerCount()).toBe(0);
  });
});
