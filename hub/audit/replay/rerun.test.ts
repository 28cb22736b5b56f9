import { expect, test } from 'vitest';
import { Report, type ReportInput } from '../../../schemas/report.ts';
import { redactor } from '../../policy/redact.ts';
import { replayTrace } from './rerun.ts';

async function resultOf(recorded: ReportInput, replayed: ReportInput) {
  const run = { route: 'builds', agent: 'mine', version: '1' };
  const records: any[] = [
    { kind: 'event', event: {} },
    { kind: 'routing', routes: [{ id: run.route }] },
    { kind: 'dispatch', ...run, attempt: 1, grant: { supported: [] } },
    { kind: 'report', ...run, report: Report.parse(recorded), calls: [] },
  ];
  const answer = redactor([])({ version: '1', report: Report.parse(replayed) });
  return (await replayTrace('old', records, async () => answer)).runs[0]?.result;
}

test('a report that was recorded before its secret could be recognised replays as identical', async () => {
  const report = { title: 'Failed', summary: 'near password: Kq7vTz91mWx4' };
  expect(await resultOf(report, report)).toBe('identical');
});

test('workings are compared only if they were recorded', async () => {
  const searching = (searched: number) => ({
    title: 'Proved',
    workings: { proof: { searched, commits: [], runs: [] } },
  });
  expect(await resultOf({ title: 'Proved' }, searching(1))).toBe('identical');
  expect(await resultOf(searching(2), searching(1))).toBe('changed');
});
