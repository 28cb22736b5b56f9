import { Refused } from '../../schemas/errors.ts';
import { statusOf } from '../../schemas/events.ts';
import type { Reply } from '../../schemas/ports/reply.ts';
import type { Destination, RecordOf } from '../../schemas/records.ts';
import { NOTICE_KINDS, noticeOf } from '../approvals/notice.ts';
import type { Core } from '../core.ts';
import type { TraceTask } from '../index/tasks.ts';
import { RUN_KINDS, type RunRecord, runRecordOf } from '../runs/run-record.ts';
import { forStrangers, isReadByStrangers } from './audience.ts';
import { composeComment, type Section } from './comment.ts';

export interface ReportedRun extends RunRecord {
  report: RecordOf<'report'>;
}

/** One report on its way to one destination. */
export interface Parcel extends Destination {
  task: TraceTask;
  run: ReportedRun;
  signal: AbortSignal;
}

export async function loadRun({ journal, site }: Core, trace: string, route: string): Promise<ReportedRun> {
  const records = await journal.read(trace, [...RUN_KINDS, ...NOTICE_KINDS]);
  const run = runRecordOf(records, route);
  const report = run.report ?? noticeOf(site, run, records);
  if (!report) throw new Refused('the report is no longer in the journal');
  return { ...run, report };
}

export async function loadParcel(core: Core, task: TraceTask, signal: AbortSignal): Promise<Parcel> {
  const run = await loadRun(core, task.trace, task.route);
  const destination = run.report.destinations.find(({ connection }) => connection === task.target);
  if (!destination) throw new Refused(`the report names no destination on "${task.target}"`);
  return { task, run, signal, ...destination };
}

/** The reply as its readers may see it. `runs` are all that the comment shows. */
export function replyOf(
  { site }: Core,
  { task, run, connection, address, signal }: Parcel,
  runs: ReportedRun[],
): Reply {
  const project = site.project(run.event.project);
  const isPublic = isReadByStrangers(address, run.event, project);
  const consoleUrl = isPublic ? undefined : site.config.publicUrl?.replace(/\/$/, '');
  const sectionOf = ({ event, report: { agent, report } }: ReportedRun): Section => ({
    agent,
    event,
    report: isPublic ? forStrangers(report) : report,
    traceUrl: consoleUrl && `${consoleUrl}/traces/${event.trace_id}`,
  });

  // A ticket of several alerts is named after the first that still fires, and so stays open until the last has ended.
  const firing = runs.find(({ event }) => statusOf(event) === 'firing');
  const { agent, event, report } = sectionOf(firing ?? run);
  return {
    id: `${run.event.trace_id}_${task.storm ?? run.route.id}_${connection}`,
    agent,
    event,
    project,
    report,
    document: (maxLength) => composeComment(runs.map(sectionOf), maxLength),
    signal,
  };
}
