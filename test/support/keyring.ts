import { randomUUID } from 'node:crypto';
import { jetstream } from '@nats-io/jetstream';
import { Kvm } from '@nats-io/kv';
import { vi } from 'vitest';
import { connectToNats } from '../../bus/connect.ts';
import { Keyring } from '../../hub/store/keys/keyring.ts';
import { KeySettings } from '../../schemas/config/keys.ts';
import { startNats } from './nats.ts';
import { cleanUp } from './scratch.ts';

/** Starts NATS, and gives a maker of empty stores for keys. */
export async function keyBuckets() {
  const nats = await connectToNats({ url: [(await startNats()).url] }, 'test');
  cleanUp(() => nats.close());
  return () => new Kvm(jetstream(nats)).create(randomUUID());
}

export const openKeyring = (bucket: any, settings: object) =>
  Keyring.open(bucket, KeySettings.parse(settings), { hasRecords: false, manager: bucket.jsm });

/** The id and the key that a record would be written with now. */
export async function writingKey(keyring: Keyring) {
  const id = await keyring.currentKeyId();
  return { id, key: await keyring.traceKey(id, 'trace') };
}

/** Stops the calendar at a time, for the rest of the test. Timers run as usual. */
export function setClock(time: string | number) {
  vi.setSystemTime(time);
  cleanUp(() => vi.useRealTimers());
}
