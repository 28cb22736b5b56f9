import type { TraceView } from '../../../schemas/api/traces.ts';
import { ofKind, type TraceRecord } from '../../../schemas/records.ts';
import { describeRecord } from '../../../text/describe.ts';
import { webhookJson } from '../../store/format/payload.ts';

export function titleOf(records: TraceRecord[]): string {
  const [action] = ofKind(records, 'action');
  return ofKind(records, 'event')[0]?.event.title ?? (action ? describeRecord(action) : '');
}

export const timelineOf = (records: TraceRecord[]): TraceView['records'] =>
  records
    .toSorted((a, b) => a.time.localeCompare(b.time))
    .map((record) => ({ ...record, summary: describeRecord(record) }));

export function* viewJson({ records, ...summary }: TraceView): Generator<string> {
  yield `${JSON.stringify(summary).slice(0, -1)},"records":[`;
  for (const [at, record] of records.entries()) {
    if (at > 0) yield ',';
    if (record.kind === 'webhook') yield* webhookJson(record);
    else yield JSON.stringify(record);
  }
  yield ']}';
}
