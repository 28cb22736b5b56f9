import { z } from 'zod';
import type { Destination, RecordOf, TraceRecord } from '../../../../schemas/records.ts';
import { Report, type ReportInput } from '../../../../schemas/report.ts';
import { isNotice, noticesFor, threadsToTell } from '../../../policy/notices.ts';
import type { Setup } from '../../../policy/setup.ts';
import { nextStep } from '../../../queue/steps.ts';
import type { Index } from '../../../store/index/index.ts';
import type { TraceTask } from '../../../store/index/tasks.ts';
import type { Entry, Journal } from '../../../store/journal/journal.ts';
import type { RunRecord } from '../../../store/journal/run-record.ts';
import { idOf, isForMaintainers } from './request.ts';

type Request = RecordOf<'approval_request'>;

/** The entry that suspends a run, and opens the replies that say so. */
export function awaitingApproval(
  { setup, journal }: { setup: Setup; journal: Journal },
  task: TraceTask,
  run: RunRecord,
  request: Request,
): Entry {
  // By the steady clock, so that no wrong date ends the wait or prolongs it.
  const due = journal.clock.now() + Date.parse(request.expires) - Date.parse(request.time);
  const id = idOf({ ...task, step: task.step + 1 });
  const step = nextStep(task, { state: 'waiting', due }, [{ ...request, id }]);
  step.tasks.push(...noticesFor(setup, run, task.step));
  return step;
}

/** A run that is given up must not leave its thread saying that it works or waits. */
export function tellingOfFailure(
  { setup, index }: { setup: Setup; index: Index },
  task: TraceTask,
  run: RunRecord,
  step: Entry,
): Entry {
  if (step.tasks?.[0]?.state !== 'dead') return step;
  const hasTold = index.tasks.ofTrace(task.trace).some((each) => each.route === task.route && isNotice(each));
  return hasTold ? { ...step, tasks: [...step.tasks, ...noticesFor(setup, run, task.step)] } : step;
}

export const NOTICE_KINDS = ['approval_request', 'approval', 'dead_letter'] as const;
type News = RecordOf<(typeof NOTICE_KINDS)[number]>;

const Change = z
  .object({ patch: z.string(), command: z.string(), base: z.string(), path: z.string() })
  .partial();

/** What a maintainer is asked to approve, and how. */
function askInThread({ id, reason, tool, arguments: args }: Request): ReportInput {
  const { patch, command, base, path } = Change.safeParse(args).data ?? {};
  const facts = Object.entries({ 'The command': command, 'Into the branch': base, 'The file': path });
  return {
    title: `Waiting for approval: \`/signalbox approve ${id}\``,
    findings: [
      `The call is \`${tool}\`. ${reason}`,
      `Whoever may push can comment that, or \`/signalbox reject ${id}\`. \`signalbox approvals list\` shows the call in full.`,
    ].map((message) => ({ message, origin: 'repository' })),
    evidence: facts.flatMap(([title, code]) => (code ? { title, code } : [])),
    suggestions: patch ? [{ type: 'diff_patch', title: 'The patch', content: patch }] : [],
  };
}

function wordsOn(last: News | undefined, { isApproved }: RunRecord, threads: Destination[]): ReportInput {
  switch (last?.kind) {
    case undefined:
      return { title: 'Started. This comment will say what comes of it' };
    case 'approval_request': {
      const expiry = `The request expires at ${last.expires}.`;
      const isInPullRequest = threads.some(({ address }) => address.kind === 'pull_request');
      if (last.id && isInPullRequest && isForMaintainers(last))
        return { ...askInThread(last), summary: expiry };
      return {
        title: 'Waiting for approval, in the console or with `signalbox approvals`',
        summary: `${last.reason} ${expiry}`,
      };
    }
    case 'approval':
      return last.decision === 'withdrawn'
        ? { title: 'The request for approval was withdrawn, since there is a newer event', provisional: true }
        : {
            title: `The request ${last.decision === 'expired' ? 'has' : 'was'} ${last.decision}, and the work goes on`,
          };
    case 'dead_letter':
      return {
        title: `${isApproved ? 'Approved, but it' : 'It'} failed. Try it again in the console or with \`signalbox dead-letters\``,
        summary: last.reason,
      };
  }
}

/** What a comment shows of a run that has no report yet. */
export function noticeOf(setup: Setup, run: RunRecord, records: readonly TraceRecord[]): RecordOf<'report'> {
  const { id: route, agent } = run.route;
  const last = records.findLast(
    (each): each is News =>
      ((each.kind === 'approval_request' || each.kind === 'approval') && each.route === route) ||
      (each.kind === 'dead_letter' && each.task === `run:${route}`),
  );
  const destinations = threadsToTell(setup, run);
  return {
    kind: 'report',
    time: last?.time ?? run.event.timestamp,
    route,
    agent,
    version: run.dispatch?.version ?? '',
    report: Report.parse(wordsOn(last, run, destinations)),
    calls: [],
    destinations,
  };
}
