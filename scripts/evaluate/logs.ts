import { join } from 'node:path';
import { explainLog } from '../../agents/analysis/log/index.ts';
import { anyAndShare, copiesOf, type LogCase, logsOf, nonBlankLines, shareShown } from './logs-data.ts';

export default async function evaluateLogs(dataDir: string) {
  const ours: number[] = [];
  const quoted: number[] = [];
  const tail: number[] = [];
  for (const [label, log] of logsOf<LogCase>(join(dataDir, 'ci-logs'))) {
    const copies = copiesOf(label, log);
    const { lines, passage } = await explainLog([log]);
    const shareIn = (rows: { number: number }[]) =>
      shareShown(
        copies,
        rows.map(({ number }) => number),
      );
    ours.push(shareIn(lines));
    quoted.push(shareIn(passage));
    tail.push(shareShown(copies, nonBlankLines(log).slice(-30)));
  }
  const measure = 'Explaining lines among 30 shown: any / share';
  return [
    { measure, result: anyAndShare(ours), baseline: anyAndShare(tail), cases: ours.length },
    { measure: 'The same in the passage of 10', result: anyAndShare(quoted), cases: ours.length },
  ];
}
