import type { Verification } from '../../schemas/api/audit.ts';
import { counted } from '../../text/wording.ts';
import { paint, table } from './output.ts';

const PROBLEMS_SHOWN = 50;

export function describeVerification({
  ok,
  messages,
  seals,
  key,
  copies,
  problem_count,
  problems,
}: Verification): string {
  const counts = Object.entries(messages).flatMap(([state, count]) =>
    count > 0 || state === 'intact'
      ? `${count.toLocaleString('en')} ${state === 'unsealed' ? 'not yet sealed' : state}`
      : [],
  );
  const rows = problems
    .slice(0, PROBLEMS_SHOWN)
    .map(({ state, trace_id = '-', stream, sequence = '', detail }) => [
      state.replace('_', ' '),
      trace_id,
      `${stream} ${sequence}`,
      detail,
    ]);
  return [
    ...(ok ? [] : [table(['PROBLEM', 'TRACE', 'WHERE', 'WHAT'], rows), '']),
    `Messages: ${counts.join(', ')}.`,
    `${counted(seals, 'seal')} by the key ${key}, held against ${counted(copies, 'outside copy', 'outside copies')}.`,
    ok
      ? paint('green', 'The journal is intact.')
      : paint('red', `The journal does not verify: ${counted(problem_count, 'problem')}.`),
  ].join('\n');
}
