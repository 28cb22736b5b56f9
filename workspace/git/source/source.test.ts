import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { sectionsOf } from './sections.ts';
import { WordFinder } from './word-finder.ts';

describe('WordFinder', () => {
  it.each([
    ['unit price', ['unitPrice', 'UNIT_PRICE', 'the unit-price'], ['unitPrices', 'community price']],
    ['pars*', ['reParse()', 'HTTPParser'], ['sparse']],
    ['http', ['parseHTTPHeader', 'http2'], ['https']],
    ['ошибка', ['Ошибка!'], ['ошибками']],
    ['总价', ['计算总价格'], ['总计']],
  ])('finds %s at the edges of words only', (word, matches, others) => {
    const finder = new WordFinder([word]);
    expect([...matches, ...others].filter((text) => finder.wordsIn(text).length > 0)).toEqual(matches);
  });

  it('agrees with splitting at spaces', () => {
    const words = fc.uniqueArray(fc.stringMatching(/^[ab]{1,4}$/));
    fc.assert(
      fc.property(words, words, (wanted, present) => {
        const found = new WordFinder(wanted).wordsIn(present.join('    ')).map((index) => wanted[index]);
        expect(found).toEqual(present.filter((word) => wanted.includes(word)));
      }),
      { seed: 1 },
    );
  });
});

describe('sectionsOf', () => {
  it.each([
    [
      'class A {\n  static int MAX = 3;\n  public List<B> all(int a,\n      int b)\n  {\n    if (a) {\n    }\n  }\n}',
      'MAX:2-2 all:3-8',
    ],
    [
      'class A:\n    def a(\n        self,\n    ):\n        x = 1\n\n    async def b(self):\n        pass',
      'a:2-5 b:7-8',
    ],
    ['func (c *Cart) Total() int {\n\treturn 1\n}', 'Total:1-3'],
    ['impl A {\n    pub fn new() -> Self {\n        A\n    }\n}', 'new:2-4'],
    ['class A\n  def self.total\n    1\n  end\nend', 'total:2-4'],
    [
      "describe('cart', () => {\n  it('adds up', () => {\n    run();\n  });\n});\nconst f = (a) => {\n};",
      'adds up:2-4 f:6-7',
    ],
  ])('divides %j', (source, expected) => {
    const sections = sectionsOf(source.split('\n'));
    expect(sections.map(({ name, start, end }) => `${name}:${start + 1}-${end}`).join(' ')).toBe(expected);
  });

  it('gives sections in order that never overlap', () => {
    const line = fc.constantFrom(
      'def a():',
      '  def b():',
      '  x = 1',
      '}',
      '  }',
      '',
      'int f() {',
      '    y',
      '// c',
    );
    fc.assert(
      fc.property(fc.array(line), (lines) =>
        sectionsOf(lines).every(
          ({ start, end }, at, all) => start < end && end <= (all[at + 1]?.start ?? lines.length),
        ),
      ),
      { seed: 1 },
    );
  });
});
