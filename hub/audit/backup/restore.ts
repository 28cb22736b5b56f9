import { rm, writeFile } from 'node:fs/promises';
import { type JetStreamManager, jetstreamManager, type StreamInfo } from '@nats-io/jetstream';
import type { NatsConnection } from '@nats-io/transport-node';
import { isAtLeast } from '../../../bus/server/version.ts';
import type { NatsSettings } from '../../../schemas/config/nats.ts';
import { messageOf, Refused, UsageError } from '../../../schemas/errors.ts';
import { now } from '../../../schemas/records.ts';
import { BUCKETS, streamName } from '../../store/format/streams.ts';
import { onLiveServer } from '../../store/jetstream/placement.ts';
import { streamSizes } from '../../store/jetstream/sizes.ts';
import { ROOT } from '../../store/keys/wrapped-keys.ts';
import {
  ALL_STREAMS,
  type Contents,
  inspect,
  type Part,
  readParts,
  type Snapshot,
  toLines,
} from './archive.ts';
import { beginUpload, type SnapshotUpload, takeSnapshot } from './snapshots.ts';

/** From this version on, NATS writes snapshots that earlier ones cannot read. */
const NEW_SNAPSHOTS = '2.15.0';
const KEYS_STREAM = `KV_${BUCKETS.keys}`;

export interface Restoring extends Pick<NatsSettings, 'storageMegabytes'> {
  file: string;
  contents: Contents;
  replicas: number;
  /** Whether a store that is there may be deleted. */
  replace: boolean;
  /** Where a backup of that store lies until the restore has worked. */
  fallbackFile: string;
  progress(stream: string): void;
}

/** Not `streams.list`, from which a cluster leaves out each stream whose leader is slow or being chosen. */
async function namesThere(manager: JetStreamManager): Promise<string[]> {
  const there = new Set<string>();
  for await (const name of manager.streams.names()) there.add(name);
  return ALL_STREAMS.filter((name) => there.has(name));
}

const streamsThere = (manager: JetStreamManager): Promise<StreamInfo[]> =>
  onLiveServer(async () =>
    Promise.all((await namesThere(manager)).map((name) => manager.streams.info(name))),
  );

async function requireRoom(manager: JetStreamManager, found: StreamInfo[], replace: boolean): Promise<void> {
  if (found.some(({ config }) => config.name === streamName('events'))) {
    for await (const follower of manager.consumers.list(streamName('events')))
      if (follower.num_waiting > 0) throw new UsageError('A hub is using this NATS. Stop every hub first.');
  }
  if (!replace && found.some(({ state }) => state.last_seq > 0)) {
    throw new UsageError(
      'There is a store here already, and it was left as it is. Restore into an empty one, or add --replace to delete it.',
    );
  }
}

function requireReadable({ nats: writer }: Contents, reader = ''): void {
  if (!writer || !isAtLeast(writer, NEW_SNAPSHOTS) || isAtLeast(reader, NEW_SNAPSHOTS)) return;
  throw new UsageError(
    `NATS ${writer} wrote this backup, and NATS ${reader} cannot read it. Nothing was changed. Restore it with NATS ${NEW_SNAPSHOTS} or later.`,
  );
}

/** Returns false for a store without keys, such as the remains of a restore: nothing in it can be read. */
async function saveStore(nats: NatsConnection, found: StreamInfo[], file: string): Promise<boolean> {
  const names = found.map(({ config }) => config.name);
  if (!names.includes(KEYS_STREAM)) return false;
  const { streams } = await jetstreamManager(nats);
  const root = await streams.getMessage(KEYS_STREAM, { last_by_subj: `$KV.${BUCKETS.keys}.${ROOT}` });
  if (!root) return false;

  async function* parts(wrapped_root: string): AsyncIterable<Part> {
    yield { kind: 'signalbox backup', format: 1, time: now(), wrapped_root, nats: nats.info?.version };
    for (const name of names) yield* takeSnapshot(nats, name);
  }
  try {
    await writeFile(file, toLines(parts(root.string())), { mode: 0o600, flush: true });
    await inspect(file);
    return true;
  } catch (error) {
    await rm(file, { force: true });
    throw new Refused(
      `The store that is here could not be saved first (${messageOf(error)}), so it was left as it is. Make room in dataDir, or restore into an empty store.`,
    );
  }
}

async function deleteStore(nats: NatsConnection): Promise<void> {
  const manager = await jetstreamManager(nats);
  for (const name of (await namesThere(manager)).toReversed()) await manager.streams.delete(name);
}

/** A stream keeps the size that it had, unless it had none or the config says otherwise. */
async function settingsHere(manager: JetStreamManager, { replicas, storageMegabytes }: Restoring) {
  const sizeOf = await streamSizes(manager, { replicas, storageMegabytes });
  return ({ config, state }: Snapshot) => {
    if ((config.max_bytes ?? 0) > 0 && !storageMegabytes) return { num_replicas: replicas };
    const max_bytes = sizeOf(config.name);
    // NATS would drop the oldest messages to make it fit.
    if (max_bytes >= 0 && max_bytes < state.bytes)
      throw new Refused(
        `${config.name} holds ${state.bytes} bytes, and may have ${max_bytes} here. Raise nats.storageMegabytes, or the NATS account's limit.`,
      );
    return { num_replicas: replicas, max_bytes };
  };
}

/** The keys go first and come last, so no hub will start on the records of a restore that was cut short. */
async function load(
  nats: NatsConnection,
  file: string,
  progress: Restoring['progress'],
  settingsOf = (_stream: Snapshot): object => ({}),
) {
  await deleteStore(nats);
  let upload: SnapshotUpload | undefined;
  for await (const part of readParts(file)) {
    if (part.kind === 'chunk') await upload?.send(Buffer.from(part.base64, 'base64'));
    if (part.kind !== 'stream') continue;
    await upload?.finish();
    progress(part.config.name);
    upload = await beginUpload(nats, { config: { ...part.config, ...settingsOf(part) }, state: part.state });
  }
  await upload?.finish();
}

/**
 * Loads a backup and calls `complete`, or else leaves the store as it was. NATS loads a snapshot only under
 * its stream's own name, so there can be no trial beside the store: that is saved, and put back after a failure.
 */
export async function restoreStore<Result>(
  nats: NatsConnection,
  restoring: Restoring,
  complete: () => Promise<Result>,
): Promise<Result> {
  const { file, contents, replace, fallbackFile, progress } = restoring;
  requireReadable(contents, nats.info?.version);
  const manager = await jetstreamManager(nats);
  const found = await streamsThere(manager);
  await requireRoom(manager, found, replace);
  const settingsOf = await settingsHere(manager, restoring);
  progress('saving the store that is there');
  const isSaved = await saveStore(nats, found, fallbackFile);

  let result: Result;
  try {
    await load(nats, file, progress, settingsOf);
    result = await complete();
  } catch (cause) {
    await (isSaved ? load(nats, fallbackFile, progress) : deleteStore(nats)).catch((error: unknown) => {
      const way = isSaved ? `The store that was there is saved: restore ${fallbackFile}` : 'Run it again';
      throw new Refused(
        `The restore failed (${messageOf(cause)}), and so did undoing it (${messageOf(error)}). ${way} with --replace.`,
      );
    });
    await rm(fallbackFile, { force: true });
    throw new Refused(`The restore failed, and the store is as it was before: ${messageOf(cause)}`, {
      cause,
    });
  }
  await rm(fallbackFile, { force: true });
  return result;
}
