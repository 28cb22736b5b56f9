import type { JetStreamManager } from '@nats-io/jetstream';
import type { NatsSettings } from '../../../schemas/config/nats.ts';
import { UsageError } from '../../../schemas/errors.ts';
import { BODIES, BUCKETS, SEALS, streamName } from '../format/streams.ts';

const MEGABYTE = 2 ** 20;
const UNLIMITED = -1;

/** In hundredths. One is left for the lease. */
const SHARES: Record<string, number> = {
  [streamName('events')]: 22,
  [streamName('runs')]: 28,
  [streamName('receipts')]: 6,
  [SEALS.name]: 6,
  [BODIES.name]: 33,
  [`KV_${BUCKETS.state}`]: 3,
  [`KV_${BUCKETS.keys}`]: 1,
};

/** Gives the `max_bytes` of a new stream, by its name: none, unless the account or the config wants one. */
export async function streamSizes(
  manager: JetStreamManager,
  { replicas, storageMegabytes }: { replicas: number } & Pick<NatsSettings, 'storageMegabytes'>,
): Promise<(stream: string) => number> {
  const account = await manager.getAccountInfo();
  const tier = Object.entries(account.tiers ?? {}).find(([name]) => name === `R${replicas}`)?.[1];
  const { max_bytes_required, max_storage, storage_max_stream_bytes } = (tier ?? account).limits;
  if (!max_bytes_required && !storageMegabytes) return () => UNLIMITED;

  // A tier's limit is for one copy, and a whole account's for all replicas together.
  const total = storageMegabytes ? storageMegabytes * MEGABYTE : max_storage / (tier ? 1 : replicas);
  const most = storage_max_stream_bytes > 0 ? storage_max_stream_bytes : Infinity;
  if (total <= 0 && most === Infinity)
    throw new UsageError(
      'The NATS account wants a size for each stream, and has none. Set nats.storageMegabytes.',
    );
  return (stream) => (total > 0 ? Math.min(most, Math.floor((total * (SHARES[stream] ?? 0)) / 100)) : most);
}
