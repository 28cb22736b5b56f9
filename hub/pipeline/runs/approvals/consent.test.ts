import { expect, test } from 'vitest';
import { changeTools } from '../../../../schemas/tools/changes.ts';
import { consentTo } from './consent.ts';

const RUN = { rev: 'abc1234', patch: 'deleted file mode 100644\n' };
const ONLY = [{ class_name: 'shop', name: 'adds' }];

function consentAfter(decision: string, asked: object, args: object, tool = 'run_command', route = 'fix') {
  const records: any = [
    { kind: 'approval_request', route: 'fix', key: 'first', tool, arguments: asked },
    { kind: 'approval', route: 'fix', key: 'first', decision, user: 'dana' },
  ];
  return consentTo({ route, key: 'second', tool, args, contract: changeTools[tool], reason: 'why' }, records);
}

test("one decision holds for every run of the project's tests with that patch", () => {
  const again = { ...RUN, only: ONLY, times: 4 };
  expect(consentAfter('approved', RUN, again)).toEqual({ go: true });
  expect(consentAfter('rejected', RUN, again)).toEqual({ refused: 'dana rejected it' });
});

test.each([
  ['patch', RUN, { ...RUN, patch: `${RUN.patch}+more\n` }],
  ['commit', RUN, { ...RUN, rev: 'def5678' }],
  ['service', RUN, { ...RUN, service: 'cart' }],
  ['command', RUN, { ...RUN, command: 'make clean' }],
  ['argument of a command', { command: 'sh "$@"' }, { command: 'sh "$@"', only: ONLY }],
])('another %s is asked about again', (_, asked, args) => {
  expect(consentAfter('approved', asked, args)).toEqual({ ask: 'why' });
});

test('so is another route, and a second proposal', () => {
  expect(consentAfter('approved', RUN, RUN, 'run_command', 'mine')).toEqual({ ask: 'why' });
  expect(consentAfter('approved', RUN, RUN, 'propose_change')).toEqual({ ask: 'why' });
});
