import { REQUEST } from '../../../../schemas/asked-for.ts';
import type { Destination, RecordOf, TraceRecord } from '../../../../schemas/records.ts';
import { Report } from '../../../../schemas/report.ts';
import { destinationsOf, openReply } from '../../../policy/destinations.ts';
import type { Setup } from '../../../policy/setup.ts';
import { nextStep } from '../../../queue/steps.ts';
import type { Task } from '../../../store/format/label.ts';
import type { TraceTask } from '../../../store/index/tasks.ts';
import type { Entry, Journal } from '../../../store/journal/journal.ts';
import type { RunRecord } from '../../../store/journal/run-record.ts';

type Request = RecordOf<'approval_request'>;

/** Only someone who asked is waiting for an answer, and only a comment can give way to the report later. */
const threadsToTell = (setup: Setup, { event, route }: RunRecord): Destination[] =>
  event.source.component === REQUEST
    ? destinationsOf(setup, event, route).destinations.filter(
        ({ address }) => address.kind === 'pull_request' || address.kind === 'issue',
      )
    : [];

const noticesFor = (setup: Setup, task: TraceTask, run: RunRecord): Task[] =>
  threadsToTell(setup, run).map(({ connection }) => ({
    ...openReply(task.route, connection),
    name: `notice:${task.route}:${connection}:${task.step}`,
  }));

/** The entry that suspends a run, and opens the replies that say so. */
export function awaitingApproval(
  { setup, journal }: { setup: Setup; journal: Journal },
  task: TraceTask,
  run: RunRecord,
  request: Request,
): Entry {
  // By the steady clock, so that no wrong date ends the wait or prolongs it.
  const due = journal.clock.now() + Date.parse(request.expires) - Date.parse(request.time);
  const step = nextStep(task, { state: 'waiting', due }, [request]);
  step.tasks.push(...noticesFor(setup, task, run));
  return step;
}

/** A run that is given up after its approval must not leave its thread saying that it waits. */
export function tellingOfFailure(setup: Setup, task: TraceTask, run: RunRecord, step: Entry): Entry {
  if (!run.isApproved || step.tasks?.[0]?.state !== 'dead') return step;
  return { ...step, tasks: [...step.tasks, ...noticesFor(setup, task, run)] };
}

export const NOTICE_KINDS = ['approval_request', 'dead_letter'] as const;

/** What a comment shows of a run that has no report yet. Strangers see only its title. */
export function noticeOf(
  setup: Setup,
  run: RunRecord,
  records: readonly TraceRecord[],
): RecordOf<'report'> | undefined {
  const { id: route, agent } = run.route;
  const last = records.findLast(
    (each): each is RecordOf<(typeof NOTICE_KINDS)[number]> =>
      (each.kind === 'approval_request' && each.route === route) ||
      (each.kind === 'dead_letter' && each.task === `run:${route}`),
  );
  if (!last) return undefined;
  const words =
    last.kind === 'approval_request'
      ? {
          title: 'Waiting for approval, in the console or with `signalbox approvals`',
          summary: `${last.reason} The request expires at ${last.expires}.`,
        }
      : {
          title: 'Approved, but it failed. Try it again in the console or with `signalbox dead-letters`',
          summary: last.reason,
        };
  return {
    kind: 'report',
    time: last.time,
    route,
    agent,
    version: run.dispatch?.version ?? '',
    report: Report.parse(words),
    calls: [],
    destinations: threadsToTell(setup, run),
  };
}
