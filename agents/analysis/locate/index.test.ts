import { beforeAll, expect, it } from 'vitest';
import { TestRepository } from '../../../test/support/git.ts';
import { locateFiles } from './index.ts';

let hub;
beforeAll(() => {
  ({ hub } = new TestRepository(
    {
      files: {
        'src/discounts.py': 'def apply_coupon(order, coupon):\n    return order.total - coupon.amount\n',
        'src/checkout.py': 'def pay(order):\n    charge(apply_coupon(order, order.coupon))\n',
        'src/ShippingLabel.java':
          'class ShippingLabel {\n  void print() {\n    fail("Postcode is missing");\n  }\n}\n',
        'src/report.js': '// 生成月度报表\nexport function monthly() {}\n',
        'src/queue.go': 'package src\n\nfunc Drain() {}\n',
        'tests/test_discounts.py': 'def test_apply_coupon_twice():\n    apply_coupon(order, coupon)\n',
        'docs/coupons.md': 'A coupon is applied twice by apply_coupon.\n',
      },
    },
    {
      message: 'Stop losing invoices on restart',
      files: { 'src/queue.go': 'package src\n\nfunc Drain() { flush() }\n' },
    },
  ));
});

it.each([
  ['Coupon counts twice\n\n`applyCoupon` takes it off again.', 'src/discounts.py', 'defines `applyCoupon`'],
  ['ShippingLabel is blank', 'src/ShippingLabel.java', 'named in the issue'],
  [
    'Nothing comes out\n\nIt says: postcode is missing',
    'src/ShippingLabel.java',
    'mentions "postcode", "missing"',
  ],
  [
    'Crash\r\n\r\n  File "C:\\app\\src\\checkout.py", line 2, in pay\r\n',
    'src/checkout.py',
    'in the stack trace',
  ],
  ['月度报表是空的', 'src/report.js', expect.stringContaining('"月度报表"')],
  ['优惠券被重复抵扣', 'src/discounts.py', 'mentions "discount", "coupon"'],
  ['Invoices vanish after a restart', 'src/queue.go', expect.stringContaining('similar subject')],
])('finds the file for %j', async (text, path, reason) => {
  const [best] = await locateFiles(hub, { text });
  expect(best).toMatchObject({ path, reasons: expect.arrayContaining([reason]) });
});

it('offers neither tests nor documents', async () => {
  const files = await locateFiles(hub, { text: 'A coupon is applied twice' });
  expect(files.map(({ path }) => path)).toEqual(['src/discounts.py', 'src/checkout.py']);
});

it('offers nothing when nothing matches', async () => {
  expect(await locateFiles(hub, { text: 'Zebras?' })).toEqual([]);
  expect(await locateFiles(hub, { text: '' })).toEqual([]);
});
