import { z } from 'zod';
import { Refused } from '../../../schemas/errors.ts';
import type { RecordKind, TraceRecord } from '../../../schemas/records.ts';
import { fromNats } from '../../store/format/message.ts';
import { type Stream, streamName, subjectOf } from '../../store/format/streams.ts';
import type { Index } from '../../store/index/index.ts';
import type { IndexedTrace } from '../../store/index/traces.ts';
import { lastSequence, readStream } from '../../store/jetstream/reader.ts';
import type { Store } from '../../store/jetstream/store.ts';
import type { Journal } from '../../store/journal/journal.ts';

interface Parts {
  store: Store;
  index: Index;
  journal: Journal;
}

const History = z.object({
  result: z.object({ entries: z.array(z.object({ event: z.object({ trace_id: z.string() }) })) }),
});

const Quoting = z.object({ result: z.object({ quoted: z.array(z.string()) }) });

/** A trace that a person asked for begins with a copy of another's event, and a run keeps what tools told it. */
const PLACES: [Stream, RecordKind][] = [
  ['events', 'action'],
  ['runs', 'call'],
];

function sourcesOf(record: TraceRecord): string[] {
  if (record.kind === 'action') return record.target === undefined ? [] : [record.target];
  if (record.kind === 'call' && ['commit_builds', 'review_context'].includes(record.tool))
    return Quoting.safeParse(record.answer).data?.result.quoted ?? [];
  if (record.kind !== 'call' || record.tool !== 'history') return [];
  return History.safeParse(record.answer).data?.result.entries.map(({ event }) => event.trace_id) ?? [];
}

export interface Quotations {
  quoting: string[];
  /** Damaged traces, of which it is not known. */
  unreadable: string[];
}

/**
 * The traces that hold some of this one's text. Labels do not say, so it reads the records of the whole project.
 * The trace itself may be erased already.
 */
export async function quotationsOf(
  { store, index, journal }: Parts,
  { trace: quoted, project }: IndexedTrace,
): Promise<Quotations> {
  const quoters = new Set<string>();
  const unreadable = new Set<string>();
  const sources = new Set([quoted]);

  await journal.caughtUp();
  for (const [stream, kind] of PLACES) {
    const name = streamName(stream);
    const subject = subjectOf(stream, project ?? undefined);
    const span = { after: 0, through: await lastSequence(store, name), batch: 200 };
    for await (const batch of readStream(store, name, span)) {
      for (const found of batch.filter((each) => each.subject === subject)) {
        const { trace, kinds = [], role } = index.messages.at({ stream, sequence: found.seq }) ?? {};
        if (!trace || role || trace === quoted || !kinds.includes(kind)) continue;
        if (stream === 'events' && !kinds.includes('event')) continue;
        const message = fromNats(found, found.headers);
        const records =
          journal.inspect(message).label && (await journal.unpack(message, [kind]).catch(ifDamaged));
        if (!records) unreadable.add(trace);
        else if (records.flatMap(sourcesOf).some((source) => sources.has(source))) {
          quoters.add(trace);
          // A copy of the event can be copied in turn.
          if (stream === 'events') sources.add(trace);
        }
      }
    }
  }
  const remaining = (traces: Set<string>) =>
    [...traces].filter((trace) => index.traces.get(trace) && !index.erasures.has(trace));
  return {
    quoting: remaining(quoters),
    unreadable: remaining(unreadable).filter((each) => !quoters.has(each)),
  };
}

function ifDamaged(error: unknown): undefined {
  if (error instanceof Refused) return undefined;
  throw error;
}
