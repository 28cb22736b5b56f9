import { describeAddress } from '../../schemas/address.ts';
import type { PostedReport, Step, TraceSteps } from '../../schemas/api/console.ts';
import { stepIdOf } from '../../schemas/api/pages.ts';
import { isAskedFor } from '../../schemas/asked-for.ts';
import { describeRecord } from '../../schemas/describe.ts';
import { type Event, statusOf } from '../../schemas/events.ts';
import { ofKind, type RecordOf, type TraceRecord } from '../../schemas/records.ts';
import type { Principal } from '../access/principal.ts';
import type { Core } from '../core.ts';
import { openReply } from '../replies/destinations.ts';
import { findTrace, summarize } from './summary.ts';
import { describableTo, isWithheldFrom } from './withheld.ts';

/** What an agent was given, where the event's services had more to say than its webhook. */
export const fullestEventIn = (records: TraceRecord[]): Event | undefined =>
  ofKind(records, 'dispatch').find(({ event }) => event)?.event ?? ofKind(records, 'event')[0]?.event;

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

/** What a trace did and said, with no webhook body and no call's input or output. */
export async function stepsOf(core: Core, id: string, principal: Principal): Promise<TraceSteps> {
  const summary = await summarize(core, await findTrace(core, id, principal), principal);
  const records = await core.journal.read(id);
  const event = fullestEventIn(records);
  const isWithheld = !!event && isWithheldFrom(principal, event);
  return {
    ...summary,
    event: event && {
      url: event.url,
      refs: event.refs,
      status: statusOf(event),
      asked_by: isAskedFor(event) ? event.source.user : undefined,
    },
    steps: records
      .map((record) => stepOf(describableTo(principal, record), isWithheld))
      .sort((a, b) => a.time.localeCompare(b.time)),
    reports: ofKind(records, 'report').map((record) => posted(record, records, isWithheld)),
  };
}
