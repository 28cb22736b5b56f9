import type { BuildOfTrace, GateDecision, JudgedTest } from '../../../schemas/api/gate.ts';
import type { Event } from '../../../schemas/events.ts';
import { ofKind } from '../../../schemas/records.ts';
import type { Report } from '../../../schemas/report.ts';
import type { IndexedTrace } from '../../store/index/traces.ts';
import type { Journal } from '../../store/journal/journal.ts';
import { fullestEventIn, RUN_KINDS } from '../../store/journal/run-record.ts';
import { unlessDamaged } from '../../store/test-history/reader.ts';

export const buildOfTrace = ({ trace_id, refs }: Event, time: number): BuildOfTrace => ({
  trace_id,
  time: new Date(time).toISOString(),
  job: refs.build?.job,
  number: refs.build?.number,
  commit: refs.commit,
  pull_request: refs.pull_request?.number,
});

export const judgedIn = ({ findings }: Report, { excused }: { excused: boolean }): JudgedTest[] =>
  findings.flatMap(({ test, rule = '', message, severity }) =>
    test && (severity !== 'error') === excused ? { ...test, verdict: rule, why: message } : [],
  );

/** What the gate's agent said in a trace, if it gave a status. */
export async function readDecision(
  journal: Journal,
  { trace, time, project }: IndexedTrace,
  agent: string,
): Promise<GateDecision | []> {
  const records = (await unlessDamaged(journal.read(trace, [...RUN_KINDS]))) ?? [];
  const event = fullestEventIn(records);
  const report = ofKind(records, 'report').find((each) => each.agent === agent)?.report;
  if (!event || !report?.status) return [];
  return {
    ...buildOfTrace(event, time),
    project: project ?? undefined,
    state: report.status.state,
    title: report.title,
    excused: judgedIn(report, { excused: true }),
    not_excused: judgedIn(report, { excused: false }),
  };
}
