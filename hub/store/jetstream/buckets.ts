import type { JetStreamManager } from '@nats-io/jetstream';
import type { KV } from '@nats-io/kv';
import { onLiveServer } from './placement.ts';
import { messagesOn } from './reader.ts';

export interface Bucket {
  bucket: KV;
  manager: JetStreamManager;
}

/** The stream that holds a bucket, and what its subjects have before each key. */
export async function placeOf(bucket: KV): Promise<{ stream: string; prefix: string }> {
  const status = await bucket.status();
  return { stream: status.streamInfo.config.name, prefix: `$KV.${status.bucket}.` };
}

/**
 * The keys that match, deleted ones too, as the stream's leader has them. The client's own `keys` asks any replica,
 * and one that is behind, as after a restore, gives a short list in silence.
 */
export const keysOf = ({ bucket, manager }: Bucket, pattern: string): Promise<Set<string>> =>
  onLiveServer(async () => {
    const { stream, prefix } = await placeOf(bucket);
    const keys = new Set<string>();
    for await (const { subject } of messagesOn({ manager }, stream, prefix + pattern))
      keys.add(subject.slice(prefix.length));
    return keys;
  });
