import { beforeAll, expect, it } from 'vitest';
import { getsComment, writtenTickets } from '../../scripts/evaluate/silence.ts';
import { TestRepository } from '../../test/support/git.ts';

let hub;
beforeAll(() => {
  ({ hub } = new TestRepository({
    files: {
      'oncall/schedule.go': 'package oncall\n\nfunc RotateSchedule() {}\nfunc SilenceAlerts() {}\n',
      'shop/coupon.py': '# 优惠券\ndef apply_coupon(order, checkout): pass\n',
      'shop/invoice.py': 'def approve_invoice(invoice): pass\ndef refund_customer(order): pass\n',
      'shop/shipping.py': '# 运费\ndef shipping_price(order, product): pass\n',
      'users/accounts.js': 'export function removeAccount(user) {}\nexport function resetPassword() {}\n',
    },
  }));
});

it('comments on at most 2 of 40 tickets with no code in them', async () => {
  const tickets = writtenTickets('held-out').filter(({ code_in }) => !code_in);
  const comments = await Promise.all(tickets.map((ticket) => getsComment(ticket, hub)));
  expect(tickets).toHaveLength(40);
  expect(tickets.filter((_, at) => comments[at]).slice(2)).toEqual([]);
});

it.each([
  ['Task', 'Coupon is applied twice at checkout', '# Acceptance criteria\n- It lowers the total once'],
  ['任务', '结算时优惠券被重复抵扣', '# 验收标准\n- 只抵扣一次'],
  ['Aufgabe', 'Rabatt wird doppelt abgezogen', '# Akzeptanzkriterien\n- Er zählt einmal'],
  [
    'Story',
    'Approve several invoices with one button',
    '# Acceptance criteria\n- The list has a checkbox for each',
  ],
  ['Task', 'Rotate the schedule', 'RotateSchedule() skips the last person.'],
  ['Task', 'Rename shipping_price', ''],
  ['Bug', 'The shipping price is too high', ''],
])('comments on the %s "%s"', async (kind, summary, description) => {
  expect(await getsComment({ kind, summary, description }, hub)).toBe(true);
});
