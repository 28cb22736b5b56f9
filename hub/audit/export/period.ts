import type { RecordLine } from '../../../schemas/api/audit.ts';
import { Refused } from '../../../schemas/errors.ts';
import type { TraceRecord } from '../../../schemas/records.ts';
import { type Principal, sees, seesEverything } from '../../policy/access/principal.ts';
import { fromNats, type StoredMessage } from '../../store/format/message.ts';
import { type Position, STREAMS, streamName } from '../../store/format/streams.ts';
import type { Index } from '../../store/index/index.ts';
import { CLOCK_SKEW_MS } from '../../store/index/messages.ts';
import { readStream } from '../../store/jetstream/reader.ts';
import type { Store } from '../../store/jetstream/store.ts';
import type { Journal } from '../../store/journal/journal.ts';

interface Parts {
  store: Store;
  index: Index;
  journal: Journal;
}

/** Fields of records that hold names from the config, versions and counts, and never a payload's text. */
const METADATA = new Set([
  'connection',
  'route',
  'agent',
  'version',
  'attempt',
  'tool',
  'duration_ms',
  'task',
  'action',
  'decision',
  'grade',
  'user',
]);

export interface Period {
  since: number;
  until: number;
  content: boolean;
}

function metadataOf(record: TraceRecord): object {
  if (record.kind === 'event') return { type: record.event.type, connection: record.event.source.connection };
  const named = Object.fromEntries(Object.entries(record).filter(([field]) => METADATA.has(field)));
  return record.kind === 'call' ? { ...named, failed: 'error' in record.answer } : named;
}

/** The records that were written from `since` until just before `until`, one stream after another. */
export async function* recordsIn(
  parts: Parts,
  period: Period,
  principal: Principal,
): AsyncGenerator<RecordLine> {
  const { store, index, journal } = parts;
  await journal.caughtUp();
  for (const stream of STREAMS) {
    const spans = index.messages.spans(stream, period.since - CLOCK_SKEW_MS, period.until + CLOCK_SKEW_MS);
    for (const span of spans)
      for await (const batch of readStream(store, streamName(stream), { ...span, batch: 200 })) {
        for (const message of batch) {
          const position = { stream, sequence: message.seq };
          yield* await linesOf(
            parts,
            position,
            fromNats(message, message.headers),
            message.time,
            period,
            principal,
          );
        }
      }
  }
}

async function linesOf(
  { index, journal }: Pick<Parts, 'index' | 'journal'>,
  position: Position,
  message: StoredMessage,
  storedAt: Date,
  { since, until, content }: Period,
  principal: Principal,
): Promise<RecordLine[]> {
  const { digest, label } = journal.inspect(message);
  const time = label?.time ?? storedAt.getTime();
  if (time < since || time >= until || !(label ? sees(principal, label.project) : seesEverything(principal)))
    return [];

  const id = `${position.stream}.${position.sequence}`;
  const common = { trace_id: label?.trace, project: label?.project, digest };
  const damaged: RecordLine[] = [{ id, time: new Date(time).toISOString(), kind: 'damaged', ...common }];
  if (!label) return damaged;
  if (!index.messages.at(position)?.counts) return [];
  try {
    return (await journal.unpack(message)).map((record, place) => ({
      id: `${id}.${place}`,
      time: record.time,
      kind: record.kind,
      ...common,
      ...metadataOf(record),
      ...(content && { record }),
    }));
  } catch (error) {
    if (error instanceof Refused) return damaged;
    throw error;
  }
}
