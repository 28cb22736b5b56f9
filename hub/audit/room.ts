import { statfs } from 'node:fs/promises';
import type { Logger } from 'pino';
import type { Setup } from '../policy/setup.ts';
import { BODIES, SEALS, STREAMS, streamName } from '../store/format/streams.ts';
import type { Store } from '../store/jetstream/store.ts';
import type { Journal } from '../store/journal/journal.ts';

interface Parts {
  setup: Setup;
  log: Logger;
  store: Store;
  journal: Journal;
}

const DAY_MS = 24 * 3_600_000;
const MEGABYTE = 2 ** 20;
const LONGEST_FORECAST_DAYS = 36_500;
/** The index takes about half as much again as the streams that it describes. */
const INDEX_SHARE = 0.5;

type Needs = Pick<Parts, 'setup' | 'store'>;

/** Something that the journal can fill up. */
export interface Room {
  name: string;
  /** What is free beyond the reserve. At zero or less, new events are refused. */
  bytes: number;
  days: number;
}

/** The tightest of the disk, the NATS account's limit and the streams' own limits. */
export async function roomLeft({ setup: { config }, store }: Needs): Promise<Room> {
  const names = [...STREAMS.map(streamName), SEALS.name, BODIES.name];
  const [disk, account, streams] = await Promise.all([
    statfs(config.dataDir),
    store.manager.getAccountInfo(),
    Promise.all(names.map((name) => store.manager.streams.info(name))),
  ]);

  const reserve = config.journal.reserveMegabytes * MEGABYTE;
  const room = (name: string, bytes: number, perDay: number): Room => ({
    name,
    bytes,
    days: bytes > 0 ? Math.min(bytes / perDay, LONGEST_FORECAST_DAYS) : 0,
  });
  const within = (name: string, limit: number, used: number, perDay: number) =>
    limit > 0 ? room(name, limit - used - Math.min(reserve, limit / 10), perDay) : [];
  const growthOf = ({ state }: (typeof streams)[number]) =>
    state.bytes / Math.max(1, (Date.now() - Date.parse(state.first_ts)) / DAY_MS);

  const growth = streams.reduce((total, stream) => total + growthOf(stream), 0);
  const diskGrowth = growth * (INDEX_SHARE + (config.nats ? 0 : 1));
  const rooms = [
    room('the disk of dataDir', disk.bavail * disk.bsize - reserve, diskGrowth),
    within('the NATS account', account.limits.max_storage, account.storage, growth * store.replicas),
    ...streams.map((stream) =>
      within(
        `the stream ${stream.config.name}`,
        stream.config.max_bytes,
        stream.state.bytes,
        growthOf(stream),
      ),
    ),
  ];
  return rooms.flat().reduce((tightest, each) => (each.days < tightest.days ? each : tightest));
}

/** At the journal's average rate so far, and as if nothing expired. */
export const daysOfRoomLeft = async (parts: Needs): Promise<number> => (await roomLeft(parts)).days;

/** Closes the intake while the reserve is all that is left, so that the work already accepted can still finish. */
export async function guardRoom(parts: Parts): Promise<void> {
  const { name, bytes } = await roomLeft(parts);
  const whyFull = bytes > 0 ? undefined : `${name} is nearly full, so no new event is taken`;
  if (whyFull && !parts.journal.whyFull)
    parts.log.error({ room: name }, 'The journal is nearly full, and refuses new events');
  parts.journal.whyFull = whyFull;
}
