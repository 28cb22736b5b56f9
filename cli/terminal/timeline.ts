import { renderPlain } from '../../adapters/kit/markup/plain.ts';
import type { TraceView } from '../../schemas/api/traces.ts';
import { ofKind } from '../../schemas/records.ts';
import { composeReport } from '../../text/compose.ts';
import { paint, printable, shortTime, table } from './output.ts';

function elapsed(ms: number): string {
  if (ms < 1000) return `+${ms} ms`;
  if (ms < 120_000) return `+${(ms / 1000).toFixed(1)} s`;
  return ms < 7_200_000 ? `+${Math.round(ms / 60_000)} min` : `+${Math.round(ms / 3_600_000)} h`;
}

/** A trace for people: its steps in order, then each report. */
export function timeline(trace: Omit<TraceView, 'cursor'>): string {
  const start = Date.parse(trace.records[0]?.time ?? trace.time);
  const steps = trace.records.map(({ time, kind, summary }) => [
    elapsed(Date.parse(time) - start),
    kind,
    summary,
  ]);
  const reports = ofKind(trace.records, 'report').map(
    ({ agent, report }) =>
      `${paint('bold', `Report by ${agent}`)}\n${printable(renderPlain(composeReport(report)))}`,
  );
  const facts = [
    trace.trace_id,
    shortTime(trace.time),
    trace.outcome.replace('_', ' '),
    trace.sealed ? 'sealed' : 'not yet sealed',
  ].join(' · ');
  return [
    `${paint('bold', printable(trace.title))}\n${paint('dim', facts)}`,
    table(['TIME', 'STEP', 'WHAT'], steps),
    ...reports,
  ].join('\n\n');
}
