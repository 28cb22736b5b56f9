import { describe, expect, it } from 'vitest';
import { TestRepository } from '../../../test/support/git.ts';
import { readFailure } from './failure.ts';
import { rankSuspects } from './index.ts';

const SHOP = {
  'package.json': '{\n  "dependencies": {\n    "decimal-light": "2.5.0"\n  }\n}\n',
  'README.md': '# Shop\n',
  'src/cart.js': `import { taxOn } from './tax-rules.js';

export function total(lines) {
  let sum = 0;
  for (const line of lines) sum += line.price * line.count;
  return sum + taxOn(sum);
}

export function describe(lines) {
  return lines.map((line) => line.name).join(', ');
}
`,
  'src/tax-rules.js': `const RATE = 0.2;

export function taxOn(amount) {
  return Math.round(amount * RATE);
}
`,
  'src/mail.js': "export function greet(name) {\n  return 'Hello ' + name;\n}\n",
  'test/cart.test.js': `import { total } from '../src/cart.js';

it('adds up the lines', () => {
  expect(total([{ price: 50, count: 2 }])).toBe(120);
});
`,
};

const ASSERTION = `test/cart.test.js > adds up the lines
AssertionError: expected 62 to be 120
    at /ci/workspace/shop/test/cart.test.js:4:44`;

type Step = [message: string, path: string, from: string | RegExp, to: string];

/** A project, then one commit for each replacement. */
function history(files: Record<string, string>, ...steps: Step[]) {
  const now = { ...files };
  return new TestRepository(
    { message: 'Start', files },
    ...steps.map(([message, path, from, to]) => {
      now[path] = (now[path] ?? '').replace(from, to);
      return { message, files: { [path]: now[path] } };
    }),
  );
}

const BREAK: Step = ['Speed up', 'src/cart.js', 'line.price * line.count', 'line.price + line.count'];
const NOISE: Step[] = [
  ['Greet warmly', 'src/mail.js', 'Hello', 'Dear'],
  ['Describe with semicolons', 'src/cart.js', "', '", "'; '"],
  ['Explain how the cart adds up the lines', 'README.md', /$/, 'The cart total adds up the lines.\n'],
];

const rankIn = (repo, failureText, range = {}) => rankSuspects(repo.hub, { failureText, ...range });
const first = async (repo, failureText) => (await rankIn(repo, failureText))[0]?.subject;

describe('an everyday break', () => {
  it('is found from an assertion whose trace names only the test, however the range is given', async () => {
    const repo = history(SHOP, BREAK, ...NOISE);
    for (const range of [{}, { last: 20 }, { after: repo.commits[0] }]) {
      const suspects = await rankIn(repo, ASSERTION, range);
      expect(suspects[0]).toMatchObject({
        commit: repo.commits[1],
        author: 'Ada',
        files: ['src/cart.js'],
        reasons: ['changed `total` in `src/cart.js`, which the failing test is about'],
      });
      expect(suspects.find(({ subject }) => subject === 'Greet warmly')?.reasons).toEqual([]);
    }
    expect(await rankIn(repo, ASSERTION, { last: 2 })).toHaveLength(2);
    expect(await rankIn(repo, ASSERTION, { after: 'main' })).toEqual([]);
  });

  it.each<[string, Step]>([
    ['a constant two calls away', ['Adjust', 'src/tax-rules.js', '0.2', '0.25']],
    ['a removed line', ['Shorten', 'src/cart.js', /.*for \(.*\n/, '']],
    ['the test itself', ['Expect more', 'test/cart.test.js', '120', '130']],
  ])('is found in %s', async (_, step) => {
    expect(await first(history(SHOP, NOISE[1], step, NOISE[0], NOISE[2]), ASSERTION)).toBe(step[0]);
  });

  it('is found behind later commits that only reformat, comment or move', async () => {
    const repo = history(
      SHOP,
      BREAK,
      ['Tabs', 'src/cart.js', /^ {2}/gm, '\t'],
      ['Wrap', 'src/cart.js', ') sum += ', ')\n\t\tsum += '],
      ['Quotes', 'src/cart.js', /'/g, '"'],
      ['Note', 'src/cart.js', 'let sum = 0;', '// The total adds up the lines.\n\tlet sum = 0;'],
    );
    repo.git('mv', 'src', 'lib');
    repo.commit({
      message: 'Move',
      files: { 'test/cart.test.js': SHOP['test/cart.test.js'].replace('src', 'lib') },
    });
    const suspects = await rankIn(repo, ASSERTION, { after: repo.commits[0] });
    expect(suspects[0]).toMatchObject({ subject: 'Speed up', files: ['lib/cart.js'] });
    expect(
      suspects
        .filter(({ subject }) => /Tabs|Wrap|Quotes|Note/.test(subject))
        .flatMap(({ reasons }) => reasons),
    ).toEqual([]);
  });

  it('is never a commit that the repository lists as formatting', async () => {
    const repo = history(SHOP, BREAK, ['Rename', 'src/cart.js', /\bsum\b/g, 'amount']);
    repo.commit({ files: { '.git-blame-ignore-revs': `${repo.commits[2]}\n` } });
    const subjects = (await rankIn(repo, ASSERTION)).map(({ subject }) => subject);
    expect(subjects[0]).toBe('Speed up');
    expect(subjects).not.toContain('Rename');
  });

  it('is found on the line of a crash, not in the commit that wrote the file', async () => {
    const { 'src/cart.js': cart, 'src/mail.js': mail } = SHOP;
    const repo = history(
      { 'src/mail.js': mail },
      ['Add the cart total', 'src/cart.js', '', cart],
      ['Use variants', 'src/cart.js', 'line.price', 'line.variant.price'],
      ...NOISE,
    );
    const crash =
      "CartTest.total\nTypeError: Cannot read properties of undefined (reading 'price')\n    at total (C:\\ws\\src\\cart.js:5:48)";
    expect((await rankIn(repo, crash))[0]).toMatchObject({
      subject: 'Use variants',
      reasons: expect.arrayContaining(['changed `total` in `src/cart.js`, on a line where it fails']),
    });
  });

  it('is found in a renamed function that a compiler misses', async () => {
    const repo = history(SHOP, ['Better names', 'src/tax-rules.js', 'taxOn', 'vatOn'], ...NOISE);
    expect(await first(repo, "src/cart.js(1,10): error TS2305: Module has no exported member 'taxOn'.")).toBe(
      'Better names',
    );
  });

  it('is found in a move that left an import behind', async () => {
    const repo = history(SHOP);
    repo.git('mv', 'src/tax-rules.js', 'src/vat.js');
    repo.commit({ message: 'Shorter name' });
    repo.commit({ files: { 'src/mail.js': SHOP['src/mail.js'].replace('Hello', 'Dear') } });
    expect(
      await first(repo, "Error: Cannot find module './tax-rules.js' imported from /ci/src/cart.js"),
    ).toBe('Shorter name');
  });

  it('is found in a dependency whose code fails', async () => {
    const repo = history(SHOP, ['Update', 'package.json', '2.5.0', '3.0.0'], ...NOISE);
    const crash = `TypeError: x.toFixed is not a function
    at round (/ci/node_modules/decimal-light/index.js:9:1)
    at taxOn (/ci/src/tax-rules.js:4:15)
    at /ci/test/cart.test.js:4:10`;
    const [suspect] = await rankIn(repo, crash, { after: repo.commits[0] });
    expect(suspect).toMatchObject({
      subject: 'Update',
      reasons: [expect.stringContaining('`decimal-light`')],
    });
  });

  it('is found in the indentation of Python', async () => {
    const files = {
      'shop/cart.py':
        'def total(lines):\n    result = 0\n    for line in lines:\n        result += line\n    return result\n\n\ndef size(lines):\n    return len(lines)\n',
      'tests/test_cart.py':
        'from shop.cart import total\n\n\ndef test_adds():\n    assert total([1, 2]) == 3\n',
    };
    const repo = history(
      files,
      ['Early', 'shop/cart.py', '    return result', '        return result'],
      ['Tabs', 'shop/cart.py', / {4}/g, '\t'],
      ['Count', 'shop/cart.py', 'len(lines)', 'len(set(lines))'],
    );
    expect(await first(repo, 'FAILED tests/test_cart.py::test_adds - assert 1 == 3')).toBe('Early');
  });

  it('is found in another file of a Go package, from the name of the test alone', async () => {
    const files = {
      'cart/sum.go': 'package cart\n\nfunc Total(a, b int) int {\n\treturn a + b\n}\n',
      'cart/name.go': 'package cart\n\nfunc Name() string {\n\treturn "cart"\n}\n',
      'cart/all_test.go':
        'package cart\n\nfunc TestAddsUp(t *testing.T) {\n\tif Total(1, 2) != 3 {\n\t\tt.Fail()\n\t}\n}\n',
    };
    const repo = history(
      files,
      ['Minus', 'cart/sum.go', '+', '-'],
      ['Basket', 'cart/name.go', '"cart"', '"basket"'],
    );
    expect(await first(repo, '--- FAIL: TestAddsUp (0.00s)')).toBe('Minus');
    expect(await first(repo, '--- FAIL: TestAddsUp (0.00s)\n    all_test.go:5: wrong')).toBe('Minus');
  });
});

describe('a syntax error', () => {
  const WORDY = `export function unexpectedToken(moduleLoader, compileSource) {
${'  total(moduleLoader.lines, compileSource.price, "unexpected token", "adds up the lines");\n'.repeat(30)}}\n`;
  const LARGE: Step = ['Report an unexpected token in the cart total', 'src/cart.js', /$/, WORDY];
  const nodeError = (place: string) => `test/cart.test.js > adds up the lines
/ci/${place}
  return Math.round(amount * RATE;
                                 ^

SyntaxError: Unexpected token
    at compileSource (node:internal/modules/cjs/moduleLoader:1:1)
    at total (/ci/src/cart.js:14:3)`;

  it.each<[string, Step, string]>([
    ['in another file', ['Slip', 'src/tax-rules.js', 'RATE)', 'RATE'], nodeError('src/tax-rules.js:4')],
    ['in the same file', ['Slip', 'src/cart.js', 'sum = 0', 'sum = (0'], nodeError('src/cart.js:4')],
    ['in a test', ['Slip', 'test/cart.test.js', '120)', '120'], nodeError('test/cart.test.js:4')],
    ['far below its cause', ['Slip', 'src/tax-rules.js', '0.2', '[0.2'], nodeError('src/tax-rules.js:6')],
    [
      'that looks like formatting',
      ['Slip', 'src/cart.js', 'sum = 0;', 'sum = 0'],
      "src/cart.js(4,14): error TS1005: ';' expected.",
    ],
  ])('is laid to its own commit and not to a large one, %s', async (_, slip, error) => {
    const repo = history(SHOP, slip, LARGE, NOISE[0]);
    expect((await rankIn(repo, error, { after: repo.commits[0] }))[0]).toMatchObject({
      subject: 'Slip',
      reasons: expect.arrayContaining([expect.stringContaining(slip[1])]),
    });
  });

  it.each([
    [true, './cart.go:5:2: syntax error: unexpected newline in argument list'],
    [true, "[ERROR] /ci/src/main/java/Cart.java:[5,20] ';' expected"],
    [true, 'Cart.java:9: error: reached end of file while parsing'],
    [
      true,
      'E     File "/ci/cart.py", line 3\nE       def total(:\nE                 ^\nE   SyntaxError: invalid syntax',
    ],
    [true, 'SyntaxError: /ci/src/cart.js: Unexpected token (4:12)'],
    [true, 'src/cart.ts:4:2: ERROR: Expected ")" but found ";"'],
    [
      false,
      'SyntaxError: Unexpected token u in JSON\n    at JSON.parse (<anonymous>)\n    at /ci/src/cart.js:4:9',
    ],
    [false, 'File "/ci/cart.py", line 3, in load\n    ast.parse(text)\nSyntaxError: invalid syntax'],
    [false, '    cart_test.go:25: syntax error at or near "SELEC"'],
    [false, 'src/cart.ts(4,2): error TS2554: Expected 2 arguments, but got 1.'],
  ])('is %s of %j', (isSyntaxError, text) => {
    expect(readFailure(text)).toMatchObject({ isSyntaxError });
  });
});

it('finds, when thorough, a change to code that the failing test was committed with but never names', async () => {
  const TEST = 'test/cart.test.js';
  const rounding = (how: string) => `export function settle(amount) {\n  return Math.${how}(amount);\n}\n`;
  const repo = new TestRepository(
    { message: 'Start', files: { ...SHOP, 'plugins/money.js': rounding('floor'), [TEST]: '' } },
    { message: 'Round fairly', files: { 'plugins/money.js': rounding('round'), [TEST]: SHOP[TEST] } },
    { message: 'Speed up', files: { 'plugins/money.js': rounding('trunc') } },
    { message: 'Rename', files: { 'src/cart.js': SHOP['src/cart.js'].replaceAll('sum', 'net') } },
  );
  const after = repo.commits[1];
  expect((await rankIn(repo, ASSERTION, { after }))[0].subject).toBe('Rename');
  expect(await rankIn(repo, ASSERTION, { after, isThorough: true })).toMatchObject([
    { subject: 'Speed up', reasons: ['changed a file that the failing test was committed with'] },
    { subject: 'Rename', reasons: ['changed `total` in `src/cart.js`, which the failing test is about'] },
  ]);
});

it('gives no reason when the failure has nothing to do with the code', async () => {
  const suspects = await rankIn(history(SHOP, ...NOISE), 'No space left on device');
  expect(suspects).toHaveLength(4);
  expect(suspects.flatMap(({ reasons }) => reasons)).toEqual([]);
});

it('takes any text for a failure', async () => {
  const repo = history(SHOP, BREAK);
  const hostile = [
    'at f (src/cart.js:0:0)',
    `at ${'a'.repeat(900)} (src/cart.js:${'9'.repeat(30)}:1)`,
    'Test'.repeat(50_000),
  ];
  for (const text of [...hostile, Array.from({ length: 30_000 }, (_, n) => `'name${n}' Test${n}`).join('\n')])
    expect(await rankIn(repo, text)).toHaveLength(2);
});
