import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { REQUEST } from '../../schemas/asked-for.ts';
import { TestRepository } from '../../test/support/git.ts';
import { scaffoldIn } from '../../test/support/scaffold.ts';
import { modelSaying } from '../../test/support/tool-hub.ts';

/** Applies the report's patch with git, and gives the new files. */
async function applied(files: Record<string, string>, issue = {}) {
  const repo = new TestRepository({ files, message: 'Sum the cart total' });
  const report = await scaffoldIn(repo, issue);
  execFileSync('git', ['apply', '--whitespace=error'], {
    cwd: repo.dir,
    input: report.suggestions[0].content,
  });
  const added = repo.git('ls-files', '--others', '-z').split('\0').filter(Boolean);
  return Object.fromEntries(added.map((path) => [path, readFileSync(join(repo.dir, path), 'utf8')]));
}

const CART_TS = 'export function cartTotal() {\n  return 0;\n}\n';
const BUG = {
  kind: 'Bug',
  summary: 'Cart total is rounded down',
  description: 'Steps:\n1. Add a pen\nExpected: 2.00',
};

describe('the scaffold agent', () => {
  it('writes a source file and pending Vitest tests beside it', async () => {
    const files = await applied({
      'src/cart/cart-total.ts': CART_TS,
      'src/cart/cart-total.test.ts': "import { it } from 'vitest';\n",
    });
    expect(Object.keys(files)).toEqual(['src/cart/gift-cards.test.ts', 'src/cart/gift-cards.ts']);
    expect(files['src/cart/gift-cards.ts']).toContain('export function giftCards() {');
    expect(files['src/cart/gift-cards.test.ts']).toBe(`import { describe, it } from 'vitest';

describe('SHOP-12: Add a gift cards module to the cart total', () => {
  it.todo('A card lowers the total');

  // also on its last day
  it.todo('An expired card is refused');
});
`);
  });

  it('follows a Jest repository’s folder, naming and style, under any path', async () => {
    const files = await applied({
      'package.json': '{"devDependencies": {"jest": "29"}}',
      'my café/cartTotal.js': 'const cart = require("./cart")\n',
      'lib/__tests__/userName.spec.js': 'test("names", () => {\n\texpect(1)\n})\n',
    });
    expect(files['my café/__tests__/giftCards.spec.js']).toMatch(
      /^describe\(".*\n\ttest\.todo\("A card lowers the total"\)\n/,
    );
    expect(files['my café/giftCards.js']).toContain('module.exports = { giftCards }');
  });

  it('gives a bug one regression test in a file of its own, and no source file', async () => {
    const files = await applied(
      { 'shop/cart.py': 'def cart_total(): pass\n', 'tests/unit/test_cart.py': 'def test_a(): pass\n' },
      BUG,
    );
    expect(Object.keys(files)).toEqual(['tests/unit/test_cart_shop_12.py']);
    expect(Object.values(files)[0]).toMatch(
      /@pytest\.mark\.skip.*\ndef test_regression_cart_total_is_rounded_down\(\):.*# Expected: 2\.00/s,
    );
  });

  it.each([
    ['org.junit.jupiter.api.Test', '@Disabled'],
    ['org.junit.Test', '@Ignore'],
  ])('mirrors a Java package, with its licence and its kind of class, for %s', async (imported, mark) => {
    const licence = '/*\n * Copyright Acme\n */\n';
    const files = await applied({
      'api/src/main/java/acme/cart/CartService.java': `${licence}package acme.cart;\n\nimport org.springframework.stereotype.Service;\n\n@Service\npublic class CartService { int cartTotal; }\n`,
      'api/src/main/java/acme/cart/TaxService.java': '',
      'api/src/test/java/acme/UserTests.java': `${licence}package acme;\nimport ${imported};\n`,
    });
    expect(files['api/src/main/java/acme/cart/GiftCardsService.java']).toMatch(
      /Copyright.*package acme\.cart;.*@Service\npublic class GiftCardsService/s,
    );
    expect(files['api/src/test/java/acme/cart/GiftCardsServiceTests.java']).toMatch(
      new RegExp(`Copyright.*package acme\\.cart;.*${mark}`, 's'),
    );
  });

  it('puts Go tests in the package of their source', async () => {
    const files = await applied({
      'cart/total.go': 'package basket\n\n// cart total\n',
      'user/user_test.go': 'package user\n',
    });
    expect(files['cart/giftcards_test.go']).toMatch(
      /^package basket\n.*func TestGiftCardsShop12\(.*t\.Skip/s,
    );
    expect(files['cart/giftcards.go']).toMatch(/^package basket\n/);
  });

  it('takes no source file for a test, whatever it is called', async () => {
    const files = await applied({
      'shop/cart.py': 'cart_total = 0\n',
      'shop/testing.py': '',
      'tests/test1079.py': '',
    });
    expect(Object.keys(files)).toEqual(['shop/gift_cards.py', 'tests/testGiftCards.py']);
  });

  it('adds no source file for a story that extends named code', async () => {
    const main = {
      'src/main/java/CSVCart.java': 'class CSVCart { int cartTotal; }',
      'src/test/java/CSVCartTest.java': 'import org.junit.Test;',
    };
    const files = await applied(main, { summary: 'Add gift cards to cartTotal' });
    expect(Object.keys(files)).toEqual(['src/test/java/CSVCartGiftCardsTest.java']);
  });

  it('adds no source file where one is already named for the subject', async () => {
    const main = { 'package.json': '"vitest"', 'src/shipping.js': '// shipping of orders' };
    const files = await applied(main, { summary: 'Add a shipping module for large orders' });
    expect(Object.keys(files)).toEqual(['src/shipping.test.js']);
  });

  it('leads with existing code, and adds a source file only if asked for a new part', async () => {
    const repo = new TestRepository({ files: { 'package.json': '"vitest"', 'src/cart.ts': CART_TS } });
    const story = await scaffoldIn(repo, { summary: 'Show savings under the cart total' });
    expect(story.title).toBe('SHOP-12: start in `src/cart.ts`, with 2 pending Vitest tests');
    expect(story.suggestions[0].content.match(/^\+{3} .*/gm)).toEqual(['+++ b/src/cart.test.ts']);
    expect((await scaffoldIn(repo)).title).toMatch(/start in `src\/cart.ts` and add `gift-cards.ts`/);
  });

  it('says "perhaps" when several files match alike', async () => {
    const files = Object.fromEntries(
      ['a', 'b', 'c', 'd'].map((name) => [`${name}.rs`, 'fn cart_total() {}']),
    );
    expect((await scaffoldIn(new TestRepository({ files }))).title).toMatch(/^SHOP-12: perhaps start in/);
  });

  it('finds English code for a Chinese ticket', async () => {
    const files = await applied(
      { 'shop/coupon.py': 'def redeem(coupon): pass\n', 'shop/user.py': 'name = 0\n' },
      { kind: '任务', summary: '优惠券被重复使用', description: '# 验收标准\n- 拒绝过期的优惠券' },
    );
    expect(files['tests/test_coupon.py']).toMatch(/def test_reject_expire_coupon\(\):\n.*拒绝过期的优惠券/);
  });

  it('is silent on a ticket with no code in it, though a file shares its words, unless a person asks', async () => {
    const repo = new TestRepository({ files: { 'schedule.go': 'package a\n\nfunc RotateSchedule() {}\n' } });
    const description = '# Acceptance criteria\n- Everyone has one week';
    const errand = { kind: 'Story', summary: 'Rotate the on-call schedule', description };
    expect(await scaffoldIn(repo, errand)).toMatchObject({
      silent: true,
      verdict: 'no_code',
      suggestions: [],
    });
    expect(await scaffoldIn(undefined, errand)).toMatchObject({ silent: true });
    expect((await scaffoldIn(repo, errand, {}, REQUEST)).verdict).toBe('ready');
    expect((await scaffoldIn(repo, { ...errand, summary: 'RotateSchedule() skips a week' })).verdict).toBe(
      'ready',
    );
  });

  it('points to an earlier change on the same subject', async () => {
    const repo = new TestRepository(
      { files: { 'cart.ts': CART_TS }, message: 'Start' },
      { files: { 'cart.ts': `${CART_TS}\n` }, message: 'Add coupons to the cart total' },
    );
    const { evidence } = await scaffoldIn(repo);
    expect(evidence.find(({ title }: any) => /Similar/.test(title)).items).toEqual([
      expect.stringContaining('Add coupons'),
    ]);
  });

  it('adds a model’s approach only at places that exist, and never for a restricted issue', async () => {
    const repo = new TestRepository({ files: { 'cart.ts': CART_TS } });
    const byModel = async (line: number, issue = {}) => {
      const model = modelSaying({ changes: [{ file: 'cart.ts', line, change: 'Subtract the card.' }] });
      return (await scaffoldIn(repo, issue, model)).evidence.find(({ origin }: any) => origin === 'model')
        ?.items;
    };
    expect(await byModel(2)).toEqual(['`cart.ts:2`: Subtract the card.']);
    expect([await byModel(99), await byModel(2, { restricted: true })]).toEqual([undefined, undefined]);
  });

  it('lists the tests instead where it cannot write them', async () => {
    for (const repo of [new TestRepository({ files: { 'cart.rs': 'fn cart_total() {}' } }), undefined]) {
      const report = await scaffoldIn(repo);
      expect(report.suggestions).toEqual([]);
      expect(report.findings).toHaveLength(1);
      expect(report.evidence.at(-1).items).toEqual(['A card lowers the total', 'An expired card is refused']);
    }
  });

  it('asks instead of guessing when an issue says too little', async () => {
    const report = await scaffoldIn(new TestRepository({ files: { 'cart.ts': CART_TS } }), {
      ...BUG,
      description: '',
    });
    expect(report).toMatchObject({ verdict: 'needs_detail', suggestions: [] });
  });
});
