import { setTimeout as sleep } from 'node:timers/promises';
import {
  DiscardPolicy,
  JetStreamApiCodes,
  JetStreamApiError,
  type JetStreamClient,
  type JetStreamManager,
  jetstream,
  StorageType,
} from '@nats-io/jetstream';
import { type KV, Kvm } from '@nats-io/kv';
import { type ObjectStore, Objm } from '@nats-io/obj';
import { type NatsConnection, TimeoutError } from '@nats-io/transport-node';
import type { NatsSettings } from '../../../schemas/config/nats.ts';
import { messageOf, Unavailable, UsageError } from '../../../schemas/errors.ts';
import { BODIES, BUCKETS, SEALS, STREAMS, streamName, streamSubjects } from '../format/streams.ts';
import { isLeaderless } from './placement.ts';
import { streamSizes } from './sizes.ts';

const REQUEST_MS = 5000;
const ELECTION_TIMEOUT_MS = 30_000;

/** All that the hub keeps in NATS. */
export interface Store {
  client: JetStreamClient;
  manager: JetStreamManager;
  replicas: number;
  bodies: ObjectStore;
  keys: KV;
  state: KV;
  hasRecords: boolean;
}

type Layout = Pick<NatsSettings, 'replicas' | 'storageMegabytes'>;

const isUnknownStream = (error: unknown) =>
  error instanceof JetStreamApiError && error.code === JetStreamApiCodes.StreamNotFound;

/** Makes the stream unless it is there: an operator's changes to an existing one are kept. */
async function ensureStream(
  { manager, replicas }: Pick<Store, 'manager' | 'replicas'>,
  name: string,
  subjects: string,
  max_bytes: number,
) {
  try {
    return await manager.streams.info(name);
  } catch (error) {
    if (!isUnknownStream(error)) throw error;
    // No max_age, and a full stream refuses new messages: either limit would otherwise drop queued work silently.
    return manager.streams.add({
      name,
      subjects: [subjects],
      storage: StorageType.File,
      discard: DiscardPolicy.New,
      num_replicas: replicas,
      max_bytes,
      // Never reached, but it halves the blocks, to 4 MB, that NATS loads whole to read one old message.
      max_msgs_per_subject: Number.MAX_SAFE_INTEGER,
    });
  }
}

/** A server may not yet have heard of a stream that this hub or another has just made. */
const isSettling = (error: unknown) =>
  isUnknownStream(error) || error instanceof TimeoutError || isLeaderless(error);

/** In a cluster it waits until each stream has a leader, since until then NATS drops requests unanswered. */
export async function openStore(nats: NatsConnection, settings: Layout = {}): Promise<Store> {
  if (!nats.info?.cluster) return openParts(nats, settings);
  const names = [
    ...STREAMS.map(streamName),
    SEALS.name,
    BODIES.name,
    ...Object.values(BUCKETS).map((name) => `KV_${name}`),
  ];
  for (
    const deadline = performance.now() + ELECTION_TIMEOUT_MS;
    performance.now() < deadline;
    await sleep(100)
  ) {
    try {
      const store = await openParts(nats, settings);
      const streams = await Promise.all(names.map((name) => store.manager.streams.info(name)));
      if (!streams.every(({ cluster }) => cluster?.leader)) continue;
      // A new stream may name its leader and still drop a read.
      await Promise.all(names.map((name) => store.manager.streams.getMessage(name, { seq: 1 })));
      return store;
    } catch (error) {
      if (!isSettling(error instanceof UsageError ? error.cause : error)) throw error;
    }
  }
  throw new Unavailable("NATS has no leader for the journal's streams. Are most of its servers up?");
}

async function openParts(nats: NatsConnection, settings: Layout): Promise<Store> {
  const replicas = settings.replicas ?? (nats.info?.cluster ? 3 : 1);
  const client = jetstream(nats, { timeout: REQUEST_MS });
  const manager = await client.jetstreamManager().catch((error: unknown) => {
    throw new UsageError(`JetStream does not answer (${messageOf(error)}). Enable it on the NATS server.`, {
      cause: error,
    });
  });

  const sizeOf = await streamSizes(manager, { ...settings, replicas });
  const stream = (name: string, subjects: string) =>
    ensureStream({ manager, replicas }, name, subjects, sizeOf(name));
  // A direct get may be answered by a replica that is behind, so every read goes to the leader.
  const bucket = async (name: string) => {
    await new Kvm(client).create(name, {
      replicas,
      history: 1,
      max_bytes: sizeOf(`KV_${name}`),
      allow_direct: false,
    });
    return new Kvm(client).open(name, { allow_direct: false });
  };
  const [bodies, keys, state, streams, seals] = await Promise.all([
    new Objm(client).create(BODIES.bucket, { replicas, max_bytes: sizeOf(BODIES.name) }),
    bucket(BUCKETS.keys),
    bucket(BUCKETS.state),
    Promise.all(STREAMS.map((each) => stream(streamName(each), streamSubjects(each)))),
    stream(SEALS.name, SEALS.subject),
  ]);
  return {
    client,
    manager,
    replicas,
    bodies,
    keys,
    state,
    hasRecords: [...streams, seals].some(({ state }) => state.last_seq > 0),
  };
}
