import { Refused } from '../../../schemas/errors.ts';
import type { Event } from '../../../schemas/events.ts';
import { type MatchedRoute, ofKind, type RecordOf, type TraceRecord } from '../../../schemas/records.ts';

/** What a trace's records say about one route's run. */
export interface RunRecord {
  route: MatchedRoute;
  /** As it was accepted. */
  original: Event;
  /** As the agent was given it, once there has been a dispatch. */
  event: Event;
  dispatch?: RecordOf<'dispatch'>;
  report?: RecordOf<'report'>;
  /** The last thing that it asked for was approved. Known only if the approvals were read. */
  isApproved: boolean;
}

export const RUN_KINDS = ['event', 'routing', 'dispatch', 'report'] as const;

/** Those that the event matched, and then those that its reports have added. */
export const routesIn = (records: readonly TraceRecord[]): MatchedRoute[] =>
  ofKind(records, 'routing').flatMap(({ routes }) => routes);

export function runRecordOf(records: readonly TraceRecord[], routeId: string): RunRecord {
  const original = ofKind(records, 'event')[0]?.event;
  const route = routesIn(records).find(({ id }) => id === routeId);
  if (!original || !route) throw new Refused('the event is no longer in the journal');

  const dispatch = ofKind(records, 'dispatch').findLast((record) => record.route === routeId);
  const report = ofKind(records, 'report').find((record) => record.route === routeId);
  const approval = ofKind(records, 'approval').findLast((record) => record.route === routeId);
  const isApproved = approval?.decision === 'approved';
  return { route, original, event: dispatch?.event ?? original, dispatch, report, isApproved };
}

/** What an agent was given, where the event's services had more to say than its webhook. */
export const fullestEventIn = (records: TraceRecord[]): Event | undefined =>
  ofKind(records, 'dispatch').find(({ event }) => event)?.event ?? ofKind(records, 'event')[0]?.event;
