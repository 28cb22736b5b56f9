import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../../schemas/errors.ts';
import { streamName } from '../../store/format/streams.ts';
import type { Index } from '../../store/index/index.ts';
import type { Store } from '../../store/jetstream/store.ts';
import type { Journal } from '../../store/journal/journal.ts';
import type { Keyring } from '../../store/keys/keyring.ts';

interface Parts {
  store: Store;
  keyring: Keyring;
  index: Index;
  journal: Journal;
}

/** Sooner than a load balancer's probe gives up, so that it gets the reason. */
const TIMEOUT_MS = 2000;

function failureOf(work: Promise<unknown>, trouble: string): Promise<string | undefined> {
  const outcome = work.then(
    () => undefined,
    (error: unknown) => `${trouble}: ${messageOf(error)}`,
  );
  return Promise.race([outcome, sleep(TIMEOUT_MS, `${trouble}: timeout`, { ref: false })]);
}

/** Ready means that a webhook would be accepted now. */
export async function whyNotReady({ store, keyring, journal, index }: Parts): Promise<string | undefined> {
  return (
    index.whyUnusable ??
    (await failureOf(store.manager.streams.info(streamName('events')), 'NATS does not answer')) ??
    (await failureOf(keyring.currentKeyId(), 'there is no key to write with')) ??
    journal.whyStuck ??
    journal.whyFull
  );
}
