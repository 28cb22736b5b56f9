import { type MatchedRoute, now, type RecordOf } from '../../../../schemas/records.ts';
import { openReply } from '../../../policy/destinations.ts';
import type { Task } from '../../../store/format/label.ts';
import type { TraceTask } from '../../../store/index/tasks.ts';
import type { Entry } from '../../../store/journal/journal.ts';
import type { RunRecord } from '../../../store/journal/run-record.ts';

/** A run that has just come to its report. */
export interface Ended extends RunRecord {
  task: TraceTask;
  report: RecordOf<'report'>;
  signal: AbortSignal;
}

/** More work in the trace, which is journalled with the report that calls for it. */
export interface Sequel {
  route?: MatchedRoute;
  tasks: Task[];
}

/** Takes a report to threads that are not the event's own. */
export const relayed = (route: MatchedRoute & Required<Pick<MatchedRoute, 'relays'>>): Sequel => ({
  route,
  tasks: route.relays.to.map(({ connection }) => openReply(route.id, connection)),
});

export function withSequels(step: Entry, sequels: Sequel[]): Entry {
  const routes = sequels.flatMap(({ route }) => route ?? []);
  return {
    ...step,
    tasks: [...(step.tasks ?? []), ...sequels.flatMap(({ tasks }) => tasks)],
    records: routes.length > 0 ? [...step.records, { kind: 'routing', time: now(), routes }] : step.records,
  };
}
