/** Three streams, so that their disk syncs overlap. A simple event costs one write to each. */
export const STREAMS = ['events', 'runs', 'receipts'] as const;
export type Stream = (typeof STREAMS)[number];

export interface Position {
  stream: Stream;
  sequence: number;
}

/** A sequence number in each stream. */
export type Marks = Record<Stream, number>;

export const perStream = <Value>(of: (stream: Stream) => Value): Record<Stream, Value> => ({
  events: of('events'),
  runs: of('runs'),
  receipts: of('receipts'),
});

export const streamName = (stream: string): string => `SIGNALBOX_${stream.toUpperCase()}`;

export const streamSubjects = (stream: Stream): string => `signalbox.${stream}.>`;

/** A subject never names the trace: NATS keeps every distinct subject in memory. */
export const subjectOf = (stream: Stream, project: string | undefined): string =>
  `signalbox.${stream}.${project ?? '_'}`;

/** Seals have a stream of their own, so that a compare-and-set on its end fences a second sealer. */
export const SEALS = { name: streamName('seals'), subject: 'signalbox.seals' };

const BUCKET = 'signalbox-bodies';
/** The object store for long records, and the stream in which NATS keeps it. */
export const BODIES = { bucket: BUCKET, name: `OBJ_${BUCKET}`, prefix: `$O.${BUCKET}` };

export const BUCKETS = { keys: 'signalbox-keys', state: 'signalbox-state' };
