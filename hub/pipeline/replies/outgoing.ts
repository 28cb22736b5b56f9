import type { Address } from '../../../schemas/address.ts';
import { Refused } from '../../../schemas/errors.ts';
import type { Event } from '../../../schemas/events.ts';
import { statusOf } from '../../../schemas/events.ts';
import type { Reply } from '../../../schemas/ports/reply.ts';
import type { Destination, RecordOf } from '../../../schemas/records.ts';
import { forStrangers, isReadByStrangers } from '../../policy/access/audience.ts';
import { buildInstead, isDeliveredBy } from '../../policy/destinations.ts';
import type { Setup } from '../../policy/setup.ts';
import type { TraceTask } from '../../store/index/tasks.ts';
import type { Journal } from '../../store/journal/journal.ts';
import { RUN_KINDS, type RunRecord } from '../../store/journal/run-record.ts';
import { NOTICE_KINDS, noticeOf } from '../runs/approvals/notice.ts';
import { composeComment, type Section } from './comment.ts';
import { shownRun } from './shown-report.ts';

interface Parts {
  setup: Setup;
  journal: Journal;
}

export interface ReportedRun extends RunRecord {
  report: RecordOf<'report'>;
}

/** One report on its way to one destination. */
export interface Outgoing extends Destination {
  task: TraceTask;
  run: ReportedRun;
  signal: AbortSignal;
}

export async function loadRun({ journal, setup }: Parts, trace: string, route: string): Promise<ReportedRun> {
  const records = await journal.read(trace, [...RUN_KINDS, ...NOTICE_KINDS]);
  const run = shownRun(records, route);
  return { ...run, report: run.report ?? noticeOf(setup, run, records) };
}

export async function loadOutgoing(parts: Parts, task: TraceTask, signal: AbortSignal): Promise<Outgoing> {
  const run = await loadRun(parts, task.trace, task.route);
  const destination = [...run.report.destinations, buildInstead(parts.setup, run.event) ?? []]
    .flat()
    .find(isDeliveredBy(task));
  if (!destination) throw new Refused(`the report names no destination on "${task.target}"`);
  return { task, run, signal, ...destination };
}

/** Strangers are not told where the hub is. */
export const consoleUrlFor = (setup: Setup, address: Address, event: Event): string | undefined =>
  isReadByStrangers(address, event, setup.project(event.project))
    ? undefined
    : setup.config.publicUrl?.replace(/\/$/, '');

/** The reply as its readers may see it. `runs` are all that the comment shows. */
export function replyOf(
  { setup }: Pick<Parts, 'setup'>,
  { task, run, connection, address, signal }: Outgoing,
  runs: ReportedRun[],
): Reply {
  const project = setup.project(run.event.project);
  const isPublic = isReadByStrangers(address, run.event, project);
  const consoleUrl = consoleUrlFor(setup, address, run.event);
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
