/** A backup is JSON Lines: a head, each stream's description followed by the chunks of its snapshot, and a checksum. */
import { createHash } from 'node:crypto';
import { open } from 'node:fs/promises';
import { z } from 'zod';
import { messageOf, Refused, UsageError } from '../../../schemas/errors.ts';
import { BODIES, BUCKETS, SEALS, STREAMS, streamName } from '../../store/format/streams.ts';

/** Each depends only on later ones: seals on records, effects on causes, records on bodies, and all on keys. */
export const JOURNAL_STREAMS = [SEALS.name, ...STREAMS.map(streamName).reverse(), BODIES.name];
export const ALL_STREAMS = [...JOURNAL_STREAMS, `KV_${BUCKETS.state}`, `KV_${BUCKETS.keys}`];

const Head = z.object({
  kind: z.literal('signalbox backup'),
  format: z.literal(1),
  time: z.iso.datetime(),
  wrapped_root: z.string().describe('Lets a restore try the key before it touches anything'),
  nats: z
    .string()
    .optional()
    .describe('The version of the server, on which the form of its snapshots depends'),
});

export const Snapshot = z.object({
  config: z.looseObject({ name: z.enum(ALL_STREAMS), max_bytes: z.number().optional() }),
  state: z.looseObject({ messages: z.number(), bytes: z.number().default(0) }),
});
export type Snapshot = z.infer<typeof Snapshot>;

export const Part = z.discriminatedUnion('kind', [
  Head,
  Snapshot.extend({ kind: z.literal('stream') }),
  z.object({ kind: z.literal('chunk'), base64: z.string() }),
  z.object({ kind: z.literal('failure'), reason: z.string() }),
  z.object({ kind: z.literal('end'), sha256: z.string() }),
]);
export type Part = z.infer<typeof Part>;

export interface Contents extends Pick<z.infer<typeof Head>, 'time' | 'wrapped_root' | 'nats'> {
  /** How many messages each stream held when its snapshot began. */
  streams: Record<string, number>;
}

/** The answer has begun by the time anything can fail, so a failure takes the checksum's place. */
export async function* toLines(parts: AsyncIterable<Part>): AsyncIterable<string> {
  const lineOf = (part: Part) => `${JSON.stringify(part)}\n`;
  const hash = createHash('sha256');
  try {
    for await (const part of parts) {
      const line = lineOf(part);
      hash.update(line);
      yield line;
    }
    yield lineOf({ kind: 'end', sha256: hash.digest('hex') });
  } catch (error) {
    yield lineOf({ kind: 'failure', reason: messageOf(error) });
  }
}

function parse(line: string): Part | undefined {
  try {
    return Part.parse(JSON.parse(line));
  } catch {
    return undefined;
  }
}

/** Ends without an error only if the file is whole. */
export async function* readParts(file: string): AsyncIterable<Part> {
  const handle = await open(file).catch((error: unknown) => {
    throw new UsageError(`Cannot read the backup: ${messageOf(error)}`);
  });
  const hash = createHash('sha256');
  let isFirst = true;
  try {
    for await (const line of handle.readLines()) {
      const part = parse(line);
      if (isFirst && part?.kind !== 'signalbox backup')
        throw new Refused(`${file} is not a backup that this version of Signalbox can read.`);
      isFirst = false;
      if (part?.kind === 'failure') throw new Refused(`The backup failed: ${part.reason}`);
      if (part?.kind === 'end' && part.sha256 === hash.digest('hex')) return;
      if (!part || part.kind === 'end') break;
      hash.update(`${line}\n`);
      yield part;
    }
    throw new Refused(`${file} is damaged or cut short.`);
  } finally {
    await handle.close();
  }
}

/** Checks the whole file, and tells what it holds. */
export async function inspect(file: string): Promise<Contents> {
  const contents: Contents = { time: '', wrapped_root: '', streams: {} };
  for await (const part of readParts(file)) {
    if (part.kind === 'stream') contents.streams[part.config.name] = part.state.messages;
    if (part.kind === 'signalbox backup') {
      contents.time = part.time;
      contents.wrapped_root = part.wrapped_root;
      contents.nats = part.nats;
    }
  }
  return contents;
}
