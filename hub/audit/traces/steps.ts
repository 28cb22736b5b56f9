import { describeAddress } from '../../../schemas/address.ts';
import type { FailedTests, PostedReport, Step, TraceSteps } from '../../../schemas/api/console.ts';
import { stepIdOf } from '../../../schemas/api/pages.ts';
import { isAskedFor } from '../../../schemas/asked-for.ts';
import { type Event, statusOf } from '../../../schemas/events.ts';
import { ofKind, type RecordOf, type TraceRecord } from '../../../schemas/records.ts';
import type { TestCase, TestReport } from '../../../schemas/test-report.ts';
import { describeRecord } from '../../../text/describe.ts';
import { traitsOf } from '../../basics/event-types.ts';
import type { Principal } from '../../policy/access/principal.ts';
import { describableTo, isWithheldFrom } from '../../policy/access/withheld.ts';
import { openReply } from '../../policy/destinations.ts';
import type { Index } from '../../store/index/index.ts';
import type { Journal } from '../../store/journal/journal.ts';
import { fullestEventIn } from '../../store/journal/run-record.ts';
import { findTrace, summarize } from './summary.ts';

function particularsOf(record: TraceRecord, isWithheld: boolean): Partial<Step> {
  switch (record.kind) {
    case 'call': {
      // Even a call's error can quote its input.
      const { tool, duration_ms, answer } = record;
      const outcome = 'error' in answer ? ({ summary: 'failed', failed: true } as const) : { summary: '' };
      return { subject: tool, duration_ms, ...outcome };
    }
    case 'report':
      return { subject: record.agent, ...(isWithheld && { summary: '' }) };
    case 'dispatch':
      return { subject: record.agent };
    case 'approval_request':
    case 'intent':
      return { subject: record.tool };
    case 'webhook':
    case 'delivery':
      return { subject: record.connection };
    case 'failure':
    case 'dead_letter':
      return { failed: true };
    default:
      return {};
  }
}

function stepOf(record: TraceRecord, isWithheld: boolean): Step {
  const { kind, time } = record;
  // A task is named `run:ROUTE` or `reply:ROUTE:CONNECTION`.
  const route = 'route' in record ? record.route : 'task' in record ? record.task.split(':')[1] : undefined;
  const summary = kind === 'call' ? '' : describeRecord(record);
  return { id: stepIdOf(record), kind, time, route, summary, ...particularsOf(record, isWithheld) };
}

function posted(record: RecordOf<'report'>, records: TraceRecord[], isWithheld: boolean): PostedReport {
  const { route, agent, version, report, undeliverable = [] } = record;
  const deliveries = ofKind(records, 'delivery')
    .filter(({ task, connection }) => task === openReply(route, connection).name)
    .map(({ connection, address, url }) => ({
      connection,
      place: address.kind === 'topic' ? connection : describeAddress(address),
      url,
    }));
  return { route, agent, version, report: isWithheld ? undefined : report, deliveries, undeliverable };
}

/** A stored build that had no address of its own may have its pull request's. */
function urlOf(event: Event): string | undefined {
  const { url, refs } = event;
  const isBorrowed = url === refs.pull_request?.url && traitsOf(event).ownPullRequest === undefined;
  return isBorrowed ? refs.build?.url : url;
}

/** What the tests printed is a payload. */
function namesIn({ total, failed, failures, flaky }: TestReport): FailedTests {
  const named =
    (retried: boolean) =>
    ({ class_name, name, job }: TestCase) => ({ class_name, name, job, retried });
  return { total, failed, failures: [...failures.map(named(false)), ...flaky.map(named(true))] };
}

/** What a trace did and said, with no webhook body and no call's input or output. */
export async function stepsOf(
  parts: { index: Index; journal: Journal },
  id: string,
  principal: Principal,
): Promise<TraceSteps> {
  const summary = await summarize(parts, await findTrace(parts, id, principal), principal);
  const records = await parts.journal.read(id);
  const event = fullestEventIn(records);
  const isWithheld = !!event && isWithheldFrom(principal, event);
  return {
    ...summary,
    event: event && {
      url: urlOf(event),
      refs: event.refs,
      status: statusOf(event),
      tests: event.type === 'test_result' && event.tests ? namesIn(event.tests) : undefined,
      asked_by: isAskedFor(event) ? event.source.user : undefined,
    },
    steps: records
      .map((record) => stepOf(describableTo(principal, record), isWithheld))
      .sort((a, b) => a.time.localeCompare(b.time)),
    reports: ofKind(records, 'report').map((record) => posted(record, records, isWithheld)),
  };
}
