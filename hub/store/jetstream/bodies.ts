import { messageOf, Unavailable } from '../../../schemas/errors.ts';
import { BODIES } from '../format/streams.ts';
import { messagesOn } from './reader.ts';
import type { Store } from './store.ts';

const CHUNK_BYTES = 512 * 1024;

/** The object store keeps an object as chunks on one subject, and then a description on another. */
export const chunksOf = (nuid: string): string => `${BODIES.prefix}.C.${nuid}`;

export async function storeBody({ bodies }: Store, trace: string, name: string, body: Buffer): Promise<void> {
  await bodies
    .putBlob({ name, description: trace, options: { max_chunk_size: CHUNK_BYTES } }, body)
    .catch((cause: unknown) => {
      throw new Unavailable(`the journal cannot be written: ${messageOf(cause)}`, { cause });
    });
}

/** Gives what is left of it, since the client's own `get` waits for ever for a chunk that was removed. */
export async function readBody(store: Store, name: string): Promise<Buffer | undefined> {
  const info = await store.bodies.info(name);
  if (!info || info.deleted) return undefined;
  const chunks: Uint8Array[] = [];
  for await (const { data } of messagesOn(store, BODIES.name, chunksOf(info.nuid))) {
    if (chunks.push(data) === info.chunks) break;
  }
  return Buffer.concat(chunks);
}
