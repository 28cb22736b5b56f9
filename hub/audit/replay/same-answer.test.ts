import { expect, test } from 'vitest';
import { Report } from '../../../schemas/report.ts';
import { isSameAnswer } from './same-answer.ts';

const finding = (rule: string) => ({ message: 'Look', rule });
const before = {
  title: 'Likely this change',
  verdict: 'new',
  suspects: [{ commit: 'abc1234', reasons: [] }],
  findings: [finding('secret'), finding('secret')],
};

test.each([
  [true, { title: 'Probably this change', summary: 'More words' }],
  [true, { findings: [...before.findings, finding('todo')] }],
  [false, { verdict: 'flaky' }],
  [false, { suspects: [{ commit: 'def5678', reasons: [] }] }],
  [false, { findings: [finding('secret')] }],
])('the answer is the same: %s, after %j', (expected, change) => {
  expect(isSameAnswer(Report.parse(before), Report.parse({ ...before, ...change }))).toBe(expected);
});

test('without a verdict, the title is the answer', () => {
  expect(isSameAnswer(Report.parse({ title: 'The disk' }), Report.parse({ title: 'The network' }))).toBe(
    false,
  );
});
