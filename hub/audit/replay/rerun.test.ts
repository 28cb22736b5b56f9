import { expect, test } from 'vitest';
import { Report } from '../../../schemas/report.ts';
import { redactor } from '../../policy/redact.ts';
import { replayTrace } from './rerun.ts';

test('a report that was recorded before its secret could be recognised replays as identical', async () => {
  const report = Report.parse({ title: 'Failed', summary: 'near password: Kq7vTz91mWx4' });
  const run = { route: 'builds', agent: 'mine', version: '1' };
  const records: any[] = [
    { kind: 'event', event: {} },
    { kind: 'routing', routes: [{ id: run.route }] },
    { kind: 'dispatch', ...run, attempt: 1, grant: { supported: [] } },
    { kind: 'report', ...run, report, calls: [] },
  ];

  const replay = await replayTrace('old', records, async () => redactor([])({ version: '1', report }));

  expect(replay.runs).toMatchObject([{ result: 'identical' }]);
});
