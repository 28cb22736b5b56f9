import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { TestRepository } from '../../test/support/git.ts';
import { parseFrames } from './stack-trace.ts';
import { framesInRepository, isTestPath, locateFrames } from './stack-trace-paths.ts';

const places = (text) =>
  parseFrames(text).map(({ file, line, symbol }) => [`${file}:${line ?? ''}`, symbol].join(' ').trim());

describe('parseFrames', () => {
  it.each([
    ['\tat com.acme.Cart.total(Cart.java:12)', 'com/acme/Cart.java:12 total'],
    ['\tat app//com.acme.Cart$Line.<init>(Cart.java:7) ~[shop.jar:1.0]', 'com/acme/Cart.java:7 Cart'],
    ['\tat com.acme.Cart.lambda$total$0(Cart.java:9)', 'com/acme/Cart.java:9 total'],
    ['\tat com.acme.Cart.total(Unknown Source)', 'com/acme/Cart.java: total'],
    ['\tat com.acme.CartKt.adds up lines(Cart.kt:30)', 'com/acme/Cart.kt:30 adds up lines'],
    ['    at Cart.total (/ci/ws/src/cart.js:12:5)', '/ci/ws/src/cart.js:12 total'],
    ['    at async file:///ci/my%20job/src/cart.mjs:3:1', '/ci/my job/src/cart.mjs:3'],
    [
      '    at new Cart (C:\\Program Files (x86)\\ws\\cart.ts:4:2)',
      'C:/Program Files (x86)/ws/cart.ts:4 Cart',
    ],
    [' ❯ Module.total src/cart.ts:8:11', 'src/cart.ts:8 total'],
    ['  File "/ci/shop/cart.py", line 12, in total', '/ci/shop/cart.py:12 total'],
    ['shop/cart.py:12: in total', 'shop/cart.py:12 total'],
    ['acme/shop.(*Cart).Total(0xc0000)\n\t/go/src/shop/cart.go:21 +0x1d', '/go/src/shop/cart.go:21 Total'],
    ['    cart_test.go:14: got 3, want 4', 'cart_test.go:14'],
    ['   at Shop.Cart.Total(Int32 n) in D:\\a\\My Shop\\Cart.cs:line 40', 'D:/a/My Shop/Cart.cs:40 Total'],
    ['   at Shop.Cart.<PayAsync>d__3.MoveNext()', 'Shop/Cart.cs: PayAsync'],
    ["     # ./lib/cart.rb:5:in `block in total'", 'lib/cart.rb:5 total'],
    ["\tfrom /app/lib/cart.rb:5:in 'Cart#total'", '/app/lib/cart.rb:5 total'],
    ["thread 'adds' panicked at src/cart.rs:17:9:", 'src/cart.rs:17'],
    ['   4: shop::cart::total\n             at ./src/cart.rs:17:9', 'src/cart.rs:17 total'],
    ['  --> src/cart.rs:3:5', 'src/cart.rs:3'],
    ['[ERROR] /ci/src/main/java/Cart.java:[12,8] cannot find symbol', '/ci/src/main/java/Cart.java:12'],
    ['e: file:///ci/src/Cart.kt:3:9 Unresolved reference', '/ci/src/Cart.kt:3'],
    ["src/cart.ts(3,9): error TS2304: Cannot find name 'x'.", 'src/cart.ts:3'],
    ['C:\\ws\\Shop\\Cart.cs(3,9): error CS0103', 'C:/ws/Shop/Cart.cs:3'],
    ['\u001b[1msrc/购物车.cpp:3:9: \u001b[31merror: no\r', 'src/购物车.cpp:3'],
  ])('reads %j', (text, place) => expect(places(text)).toEqual([place]));

  it('puts the innermost frame of each Python traceback first', () => {
    const traceback = (name) =>
      `Traceback (most recent call last):\n  File "outer.py", line 1, in f\n  File "${name}.py", line 2, in g\n`;
    expect(places(traceback('a') + traceback('b'))).toEqual([
      'a.py:2 g',
      'outer.py:1 f',
      'b.py:2 g',
      'outer.py:1 f',
    ]);
  });

  it('finds nothing in prose, times and addresses', () => {
    expect(places('Started at 10:30:01 on ci.example.com:8080, see cart.js for more')).toEqual([]);
  });

  it('gives only well-formed frames, whatever the text', () => {
    const piece = fc.constantFrom(
      'at ',
      'a.b',
      '(',
      ')',
      '.java',
      '.js',
      ':1',
      '\n',
      '\\',
      ' in ',
      '$',
      '<',
      ' ',
    );
    fc.assert(
      fc.property(fc.array(piece, { maxLength: 40 }), (pieces) =>
        parseFrames(pieces.join('')).every(({ file, line = 1 }) => file && !file.includes('\\') && line > 0),
      ),
      { seed: 1, numRuns: 2000 },
    );
  });
});

describe('locateFrames', () => {
  const paths = [
    'index.js',
    'apps/web/src/index.ts',
    'apps/web/src/cart.ts',
    'apps/api/src/cart.ts',
    'core/src/main/java/com/acme/shop/Task.java',
    'src/main/kotlin/Pay.kt',
    'src/shop/models.py',
    'pkg/cart/cart_test.go',
    'src/Shop.Core/Cart.cs',
  ];

  it.each([
    ['at f (C:\\ws\\job@2\\apps\\api\\src\\cart.ts:1:1)', 'apps/api/src/cart.ts'],
    ['at com.acme.shop.Task.run(Task.java:1)', 'core/src/main/java/com/acme/shop/Task.java'],
    ['at com.acme.PayKt.pay(Pay.kt:1)', 'src/main/kotlin/Pay.kt'],
    ['File "/ci/.tox/lib/python3.12/site-packages/shop/models.py", line 1', 'src/shop/models.py'],
    ['cart_test.go:1: failed', 'pkg/cart/cart_test.go'],
    ['at Shop.Core.Cart.Total()', 'src/Shop.Core/Cart.cs'],
    ['at f (/ci/apps/web/dist/cart.js:1:1)', 'apps/web/src/cart.ts'],
    ['at f (/ci/node_modules/chai/index.js:1:1)', undefined],
    ['at org.apache.tools.ant.Task.perform(Task.java:1)', undefined],
    ['File "/usr/lib/python3/dist-packages/django/db/models.py", line 1', undefined],
    ['at f (src/cart.ts:1:1)', undefined],
  ])('maps %j to %s', (text, path) => expect(locateFrames(parseFrames(text), paths)[0]?.path).toBe(path));

  it('asks a repository for the paths', async () => {
    const { hub } = new TestRepository({ files: { 'app/(shop)/[id].ts': '', 'app/other.ts': '' } });
    const frames = await framesInRepository(hub, parseFrames('at f (/ci/app/(shop)/[id].ts:3:1)'));
    expect(frames).toMatchObject([{ path: 'app/(shop)/[id].ts', line: 3 }]);
  });
});

it('tells tests from the code that they test', () => {
  const tests = ['src/test/java/A.java', 'a/CartTest.kt', 'test_cart.py', 'cart_test.go', 'a/cart.spec.ts'];
  expect([...tests, 'src/latest.ts', 'src/Contest.java', 'attestation/a.go'].filter(isTestPath)).toEqual(
    tests,
  );
});

it.each([
  '[ERROR] /D:/ws/src/Cart.java:[21,16] cannot find symbol',
  '  1>D:\\ws\\src\\Cart.java(21,16): error',
])('a place on a Windows drive is found in %s', (line) =>
  expect(parseFrames(line)).toMatchObject([{ file: 'D:/ws/src/Cart.java', line: 21 }]),
);
