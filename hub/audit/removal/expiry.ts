import { setImmediate as nextTurn } from 'node:timers/promises';
import type { NatsConnection } from '@nats-io/transport-node';
import type { Setup } from '../../policy/setup.ts';
import {
  type Marks,
  perStream,
  SEALS,
  STREAMS,
  type Stream,
  streamName,
} from '../../store/format/streams.ts';
import type { Index } from '../../store/index/index.ts';
import type { IndexedMessage } from '../../store/index/messages.ts';
import type { Store } from '../../store/jetstream/store.ts';
import type { Journal } from '../../store/journal/journal.ts';
import type { State } from '../../store/state/state.ts';
import type { Expiry } from '../seals/seal.ts';
import type { Seals } from '../seals/seals.ts';
import { ageLimit } from './retention.ts';
import { Shredder } from './shredder.ts';

interface Parts {
  setup: Setup;
  nats: NatsConnection;
  store: Store;
  state: State;
  index: Index;
  journal: Journal;
}

const BATCH = 200;

/**
 * How much of the journal may go now, if that is more than has gone. Streams lose only their beginnings,
 * so each stops at its first message that is too young or still needed.
 */
export async function dueExpiry(
  parts: Pick<Parts, 'setup' | 'state' | 'index' | 'journal'>,
  seals: Seals,
): Promise<Expiry | undefined> {
  const { setup, index, journal } = parts;
  await journal.caughtUp();
  const { seal } = await seals.end();
  if (!seal) return undefined;
  const gone = seal.expiry?.through ?? { ...perStream(() => 0), seals: 0 };
  const isOld = await ageLimit(parts, seals);

  // It ends on a genuine message that is old enough, so damage leaves the journal no sooner than its neighbours.
  const reach = async (stream: Stream, isNeeded: (trace: string, message: IndexedMessage) => boolean) => {
    let through = gone[stream];
    for (let sequence = through; ; await nextTurn()) {
      const messages = index.messages.after({ stream, sequence }, BATCH);
      for (const message of messages) {
        sequence = message.sequence;
        if (message.trace === undefined) continue;
        if (!isOld(message) || sequence > seal.through[stream] || isNeeded(message.trace, message))
          return through;
        through = sequence;
      }
      if (messages.length < BATCH) return through;
    }
  };

  const events = await reach('events', (trace) =>
    index.tasks.ofTrace(trace).some(({ state }) => state === 'pending' || state === 'waiting'),
  );
  const isKept = (trace: string, { counts }: IndexedMessage) =>
    counts && (index.traces.get(trace)?.sequence ?? 0) > events && !index.erasures.has(trace);
  // A tombstone that goes takes the gaps that it explained with it.
  const erased = index.erasures.reachThrough(events);
  const through: Marks = {
    events,
    runs: Math.max(await reach('runs', isKept), erased.runs),
    receipts: Math.max(await reach('receipts', isKept), erased.receipts),
  };
  if (STREAMS.every((stream) => through[stream] <= gone[stream])) return undefined;

  const needed = await Promise.all(
    STREAMS.map((stream) => seals.firstToReach({ stream, sequence: through[stream] + 1 })),
  );
  return {
    before: new Date(Date.now() - setup.config.journal.retention).toISOString(),
    through: { ...through, seals: Math.min(...needed, seal.number) - 1 },
  };
}

/**
 * Carries out a signed expiry. Every hub does so, since each has an index of its own.
 * Events go first: with only its later steps gone, finished work would look pending.
 */
export async function applyExpiry(
  parts: Pick<Parts, 'nats' | 'store' | 'index'>,
  { through }: Expiry,
  signal: AbortSignal,
): Promise<void> {
  const { store, index } = parts;
  const shredder = await Shredder.of(parts);
  const purge = async (name: string, last: number) => {
    const { first_seq } = (await store.manager.streams.info(name)).state;
    if (last > 0 && first_seq <= last) await store.manager.streams.purge(name, { seq: last + 1 });
  };

  for (const stream of STREAMS) {
    for (;;) {
      if (signal.aborted) return;
      const expired = index.messages
        .after({ stream, sequence: 0 }, BATCH)
        .filter(({ sequence }) => sequence <= through[stream]);
      if (expired.length === 0) break;
      for (const body of expired.flatMap(({ bodies }) => bodies)) await shredder.body(body);
      index.forget(expired);
      await nextTurn();
    }
    await purge(streamName(stream), through[stream]);
  }
  await purge(SEALS.name, through.seals);
}
