import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../schemas/errors.ts';
import type { Core } from '../core.ts';
import { streamName } from '../journal/streams.ts';

/** Sooner than a load balancer's probe gives up, so that it gets the reason. */
const PATIENCE_MS = 2000;

function failureOf(work: Promise<unknown>, trouble: string): Promise<string | undefined> {
  const outcome = work.then(
    () => undefined,
    (error: unknown) => `${trouble}: ${messageOf(error)}`,
  );
  return Promise.race([outcome, sleep(PATIENCE_MS, `${trouble}: timeout`, { ref: false })]);
}

/** Ready means that a webhook would be accepted now. */
export async function whyNotReady({ store, keyring, journal, index }: Core): Promise<string | undefined> {
  return (
    index.whyUnusable ??
    (await failureOf(store.manager.streams.info(streamName('events')), 'NATS does not answer')) ??
    (await failureOf(keyring.currentKeyId(), 'there is no key to write with')) ??
    journal.whyFull
  );
}
