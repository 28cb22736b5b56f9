import { expect, it } from 'vitest';
import { newPartIn, testName, topicOf } from './names.ts';
import { readTicket } from './ticket.ts';

const read = (description: string, kind = 'Story') =>
  readTicket({
    key: 'SHOP-1',
    project: 'SHOP',
    summary: 'Totals are off',
    description,
    kind,
    labels: [],
    components: [],
    restricted: false,
  });
const titles = (description: string) => read(description).cases.map(({ title }) => title);

it.each([
  ['a heading', '# Why\n- no\n## Acceptance Criteria\nAll of these:\n- one\n- two\n# Notes\n- it should not'],
  ['a label, with CRLF', 'Intro\r\n\r\n*AC:*\r\n1. one\r\n2) two\r\nOut of scope:\r\n- three'],
  ['plain lines', 'Acceptance criteria: one\ntwo'],
  ['checkboxes', '- [ ] one\n- [x] two\n- other'],
  ['scenarios', 'Scenario: one\nGiven a\nThen b\n\nGiven c\nWhen d\nThen two\nAnd e'],
  ['a bold label', '**Acceptance criteria:** one\ntwo'],
  ['an underlined heading', 'Acceptance criteria\n---\n+ one\n+ two\n\n---\n- other'],
  ['lower headings', '## Requirements\n### Good\n- one\n### Bad\n- two\n## Design\n- other'],
  ['a numbered heading', '1. Acceptance criteria\n- one\n- two\n1. Notes\n- other'],
  ['numbered labels', 'Acceptance criteria (draft):\nAC1: one\nAC2: two'],
  ['a table', '# AC\n| # | What |\n|---|---|\n| 1 | one |\n| 2 | two |'],
  ['a form', '### Acceptance criteria\n<!-- List them -->\n> - one\n> - two\n### Links\n_No response_'],
  ['Chinese', '一、背景\n很慢\n二、验收标准：\n1、one\n（2）two\n【备注】\n1、other'],
  ['two languages', '# 验收标准 Acceptance Criteria\n①one\n②two'],
  ['Chinese scenarios', '场景一：one\n假如有货\n那么成功\n\n当缺货\n那么two'],
  ['German', '# Akzeptanzkriterien\n- one\n- two\n# Hinweise\n- other'],
  ['French', 'Critères d’acceptation :\n- one\n- two'],
  ['Spanish', 'CRITERIOS DE ACEPTACIÓN\n- one\n- two'],
  ['Russian', 'Критерии приёмки:\n- one\n- two'],
  ['Japanese', '■受け入れ条件\n- one\n- two'],
])('reads criteria under %s', (_, description) => {
  expect(titles(description)).toEqual(['one', 'two']);
});

it('keeps nested items as notes, and takes nothing from code', () => {
  expect(read('# Requirements\n- one\n  - detail\n```\n- code\n# Notes\n```\n- two').cases).toEqual([
    { title: 'one', notes: ['detail'] },
    { title: 'two', notes: [] },
  ]);
});

it('makes one regression test of reproduction steps', () => {
  expect(
    read('Steps to reproduce:\n1. Add a pen\n2. Pay\nExpected: 2.00\nActual result: 1.99', 'Task'),
  ).toMatchObject({
    kind: 'bug',
    cases: [{ notes: ['1. Add a pen', '2. Pay', 'Expected: 2.00', 'Actual: 1.99'] }],
    questions: [],
  });
});

it.each([
  '【复现步骤】\n1、买笔\n2、付款\n【预期结果】2.00\n【实际结果】1.99',
  '操作步骤：\n1.买笔\n2.付款\n期望：2.00；实际：1.99',
  '**Steps to reproduce the behavior:**\n1. 买笔\n2. 付款\n\n- **Expected**: 2.00\n- **Actual:** 1.99',
  '1. 买笔\n2. 付款\nExpected: 2.00. Actual: 1.99',
  '||Steps||Expected||Actual||\n|买笔|2.00|1.99|\n|付款|||',
])('reads the reproduction in %j', (description) => {
  expect(read(description, '任务').cases.map(({ notes }) => notes)).toEqual([
    ['1. 买笔', '2. 付款', expect.stringMatching(/^Expected: 2\.00/), 'Actual: 1.99'],
  ]);
});

it.each([
  '`total([])` gives NaN. It should give 0.',
  'Add a pen and open the cart. It is off by a cent.',
  'When the cart is empty, the total stays.',
  '1. Add a pen\n2. Pay',
  '删除商品后合计没有变化。',
])('does not ask for the steps that %j gives', (description) => {
  expect(read(description, 'Bug')).toMatchObject({ questions: [], isVague: false });
});

it.each([
  'It is all wrong again, customers complain, please look into this.',
  '### Steps to reproduce\n1.\n2.\n### Expected\n_No response_\n### Version\n2.1',
  '不对，请尽快处理',
])('asks for the steps that %j lacks', (description) => {
  expect(read(description, '缺陷').questions[0]).toMatch(/steps/);
});

it.each([
  ['Add a Zulip notifier', 'zulip notifier'],
  ['[API] Create GiftCardService for vouchers', 'gift card service'],
  ['New tax module that knows the EU', 'tax'],
  ['新增礼品卡服务', 'gift card service'],
  ['新增拼团服务', undefined],
  ['Group options under headings', undefined],
  ['Add gift cards to the checkout page', undefined],
  ['Add a client timeout', undefined],
  ['Speed up the CSV parser', undefined],
])('finds the new part that "%s" asks for', (summary, name) => {
  expect(newPartIn(summary)?.join(' ')).toBe(name);
});

it('names a Chinese test by its known terms', () => {
  expect(testName('过期的优惠券应被拒绝')).toEqual(['expire', 'coupon', 'reject']);
});

it('falls back on what the prose demands', () => {
  expect(titles('Totals are wrong. A refund must lower the total. We should talk. Should it round?')).toEqual(
    ['A refund must lower the total.'],
  );
});

it('calls no long account vague, though it asks for criteria', () => {
  expect(read('Move the totals to their own table. '.repeat(9), 'Task')).toMatchObject({
    isVague: false,
    questions: [expect.any(String)],
  });
});

it('asks for what a bug or a story lacks', () => {
  expect(read('Broken.', 'Bug').questions.join()).toMatch(/steps/);
  expect(read('').questions.join()).toMatch(/Acceptance criteria/);
});

it.each([
  ['[Web] Add gift cards to the checkout', 'gift cards'],
  ['As a shopper I want to export my orders as CSV', 'export orders'],
  ['Prüfung für 2FA', 'prufung fur'],
  ['导出订单', 'export order'],
  ['随便看看', ''],
])('finds the topic of "%s"', (summary, topic) => {
  expect(topicOf(summary).join(' ')).toBe(topic);
});
