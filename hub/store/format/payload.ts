import { createHash } from 'node:crypto';
import { Readable } from 'node:stream';
import { buffer, text } from 'node:stream/consumers';
import { createDeflateRaw, createInflateRaw } from 'node:zlib';
import { Refused } from '../../../schemas/errors.ts';
import type { RecordKind, RecordOf, TraceRecord } from '../../../schemas/records.ts';
import { decrypt, encrypt } from './cipher.ts';
import type { Label } from './label.ts';
import { contextOf, type StoredMessage } from './message.ts';

/** How much of a message's records may lie in the message itself, in characters of JSON. */
const INLINE_BUDGET = 64 * 1024;
const PIECE = 64 * 1024;
const BODY_CONTEXT = 'signalbox body';

/** Stands in for a record that lies, compressed and encrypted, in the body store. */
interface Pointer {
  kind: RecordKind;
  stored: string;
}

export interface PackedRecords {
  plaintext: Buffer;
  /** By name. */
  bodies: Map<string, Buffer>;
}

export const bodyName = (body: Uint8Array): string => createHash('sha256').update(body).digest('hex');

export function intactBody(name: string, body: Uint8Array | undefined): Uint8Array {
  if (body && bodyName(body) === name) return body;
  throw new Refused('a stored body is missing or altered; run "signalbox audit verify"');
}

/** In pieces, since a whole copy of a large webhook as JSON, and another as bytes, would cost more than all else. */
export function* webhookJson({ body, ...rest }: RecordOf<'webhook'>): Generator<string> {
  yield `${JSON.stringify(rest).slice(0, -1)},"body":"`;
  for (let at = 0; at < body.length; at += PIECE)
    yield JSON.stringify(body.slice(at, at + PIECE)).slice(1, -1);
  yield '"}';
}

const compress = (json: Iterable<string>) => buffer(Readable.from(json).pipe(createDeflateRaw({ level: 1 })));

/** Piece by piece into text, which spares two whole copies as bytes. */
const inflate = (compressed: Buffer) => text(createInflateRaw({ chunkSize: PIECE }).end(compressed));

export async function packRecords(records: TraceRecord[], key: Buffer): Promise<PackedRecords> {
  const bodies = new Map<string, Buffer>();
  const items: string[] = [];
  let room = INLINE_BUDGET;
  for (const record of records) {
    const json =
      record.kind === 'webhook' && record.body.length > INLINE_BUDGET
        ? webhookJson(record)
        : JSON.stringify(record);
    if (typeof json === 'string' && json.length <= Math.max(room, 1024)) {
      room -= json.length;
      items.push(json);
    } else {
      const body = encrypt(key, await compress(json), BODY_CONTEXT);
      const pointer: Pointer = { kind: record.kind, stored: bodyName(body) };
      bodies.set(pointer.stored, body);
      items.push(JSON.stringify(pointer));
    }
  }
  return { plaintext: Buffer.from(`[${items.join(',')}]`), bodies };
}

export interface Unpacking {
  traceKey(label: Label): Promise<Buffer>;
  body(name: string): Promise<Uint8Array | undefined>;
  /** Records of other kinds are left out, and their bodies unread. */
  kinds?: readonly RecordKind[];
}

export async function unpackRecords(
  message: Omit<StoredMessage, 'proof'>,
  source: Unpacking,
): Promise<TraceRecord[]> {
  const key = await source.traceKey(JSON.parse(message.label));
  const items: (TraceRecord | Pointer)[] = JSON.parse(
    decrypt(key, message.payload, contextOf(message)).toString(),
  );

  const records: TraceRecord[] = [];
  for (const item of items) {
    if (source.kinds && !source.kinds.includes(item.kind)) continue;
    if ('stored' in item) {
      const body = intactBody(item.stored, await source.body(item.stored));
      records.push(JSON.parse(await inflate(decrypt(key, body, BODY_CONTEXT))));
    } else {
      records.push(item);
    }
  }
  return records;
}
