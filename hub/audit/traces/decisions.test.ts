import { expect, test } from 'vitest';
import { decisionsIn } from './decisions.ts';

const of = { route: 'fix', key: 'k', tool: 'propose_change' };
const asked = { kind: 'approval_request', ...of };
const approved = { kind: 'approval', ...of, decision: 'approved', user: 'ada' };
const begun = { kind: 'intent', ...of };
const made = { kind: 'call', ...of, answer: { result: { number: 7, url: 'https://forge.example/7' } } };
const failed = { kind: 'call', ...of, answer: { error: 'no' } };
const givenUp = { kind: 'dead_letter', task: 'run:fix' };
const after = (...records: any[]) => decisionsIn([asked, approved, ...records]);

test.each([
  ['nothing yet', [], ['pending']],
  ['a call under way', [begun], ['pending']],
  [
    "other routes' and other calls' work",
    [
      { ...made, route: 'b' },
      { ...made, key: 'b' },
    ],
    ['pending'],
  ],
  ["a reply's dead letter", [{ ...givenUp, task: 'reply:fix:out' }], ['pending']],
  ['a refusal', [begun, failed, givenUp], ['failed']],
  ['a refusal and a retry', [begun, failed, givenUp, begun, made], ['made']],
  ['a run that ended without the call', [{ kind: 'report', route: 'fix' }], ['not_made']],
  [
    'a crash during the call, and a second approval',
    [begun, asked, approved, begun, made],
    ['unknown', 'made'],
  ],
])('an approval that is followed by %s', (_, records, calls) =>
  expect(after(...records).map(({ call }) => call)).toEqual(calls),
);

test("only a forge's answer is taken for a pull request", () => {
  expect(after(made)[0]?.pull_request).toEqual(made.answer.result);
  expect(after({ ...made, tool: 'desk.push' })[0]?.pull_request).toBeUndefined();
});
