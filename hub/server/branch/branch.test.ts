import { expect, test } from 'vitest';
import { JUDGE, PROOF_ROUTE, PROVER } from '../../../schemas/proof.ts';
import { Report } from '../../../schemas/report.ts';
import { buildOf, isOf, newestOf } from './newest.ts';
import { type Result, Results } from './results.ts';

const built = (commit: string, sequence = 0, more = {}) =>
  ({ refs: { commit, ...more }, sequence }) as Result;

test('a slow build of an old commit is not the newest, but one that was never fetched is', () => {
  const newest = (commits: string[], ...results: Result[]) =>
    newestOf({ name: 'a', commits }, results)?.refs.commit;
  expect(newest(['ccc', 'bbb', 'aaa'], built('bbb', 1), built('aaa', 2))).toBe('bbb');
  expect(newest(['bbb', 'aaa'], built('aaa', 1), built('fff', 2))).toBe('fff');
  expect(newest(['aaa'], built('aaa', 1), built('fff', 2))).toBe('aaa');
});

test("a fork's branch of the same name is another branch", () => {
  const fork = (commit: string) => ({ ...built(commit, 0, { branch: 'main' }), from_fork: true });
  expect(isOf({ name: 'main', commits: ['aaa'] }, fork('fff'))).toBe(false);
  expect(isOf({ name: 'main', commits: ['aaa'] }, fork('aaa'))).toBe(true);
});

test.each([
  ['flaky', ['flaky info', 'unknown warning']],
  ['unproved', ['new error', 'unknown warning']],
])('a proof that says %s gives the lines %j', async (verdict, expected) => {
  const findings = [
    { message: 'It is new.', severity: 'error', rule: 'new', file: 'a', line: 1 },
    { message: 'Who knows.', severity: 'warning', rule: 'unknown', file: 'b', line: 1 },
    { message: 'A guess.', origin: 'model', file: 'c', line: 1 },
  ];
  const proof = { title: 'Retracted', verdict, findings: [{ message: 'It passes too.' }] };
  const records = [
    { kind: 'event', event: { type: 'test_result', result: 'failed', source: {}, refs: {} } },
    { kind: 'report', agent: JUDGE, report: Report.parse({ title: 'Likely', verdict: 'new', findings }) },
    { kind: 'report', agent: PROVER, route: PROOF_ROUTE, report: Report.parse(proof) },
  ];
  const index = { traces: { outcomeOf: () => 'reported' }, messages: { ofTrace: () => records } };
  const [result] = await new Results({ index, journal: { read: async () => records } } as any).of([
    {},
  ] as any);
  expect(result.failures.map(({ verdict, severity }) => `${verdict} ${severity}`)).toEqual(expected);
});

test("a line that several jobs report keeps one job's failures", () => {
  const failed = (trace_id: string, sequence: number, lines: number[]) => ({
    ...built('aaa', sequence, { build: { job: trace_id, number: 1 } }),
    failures: lines.map((line) => ({ trace_id, file: 'a', line })),
  });
  const { failures } = buildOf([failed('linux', 2, [1, 1]), failed('mac', 1, [1, 2])] as any) as any;
  expect(failures.map(({ trace_id, line }) => `${trace_id} ${line}`)).toEqual([
    'linux 1',
    'linux 1',
    'mac 2',
  ]);
});
