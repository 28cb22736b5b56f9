import type { ObjectInfo } from '@nats-io/obj';
import type { NatsConnection } from '@nats-io/transport-node';
import { z } from 'zod';
import { oldThrough } from '../../store/ageing.ts';
import { BODIES } from '../../store/format/streams.ts';
import type { Index } from '../../store/index/index.ts';
import { chunksOf } from '../../store/jetstream/bodies.ts';
import { lastSequence, readStream } from '../../store/jetstream/reader.ts';
import type { Store } from '../../store/jetstream/store.ts';
import type { Journal } from '../../store/journal/journal.ts';
import type { State } from '../../store/state/state.ts';
import { Shredder } from './shredder.ts';

interface Parts {
  nats: NatsConnection;
  store: Store;
  state: State;
  index: Index;
  journal: Journal;
}

/** A body is written seconds before the message that names it, so one of this age is waiting for nothing. */
const ORPHAN_AGE_MS = 3_600_000;

/** Removes the bodies that no message names: those of a write that failed, or that lost to its own duplicate. */
export async function sweepOrphans(parts: Parts): Promise<void> {
  const { store, state, index, journal } = parts;
  const shredder = await Shredder.of(parts);
  const cursor = state.table('sweeps', z.int());
  const after = (await cursor.get('bodies')) ?? 0;
  const through = await lastSequence(store, BODIES.name);
  const old = await oldThrough(parts, { name: 'bodies', ageMs: ORPHAN_AGE_MS, end: through });
  await journal.caughtUp();

  let judged = after;
  const undescribed = new Set<string>();
  for await (const batch of readStream(store, BODIES.name, { after, through, batch: 16 })) {
    for (const message of batch) {
      const isOld = message.seq <= old;
      if (isOld) judged = message.seq;
      if (message.subject.startsWith(chunksOf(''))) {
        if (isOld) undescribed.add(message.subject);
        continue;
      }
      const { name, nuid, description: trace = '' } = message.json<ObjectInfo>();
      undescribed.delete(chunksOf(nuid));
      if (isOld && !index.messages.ofTrace(trace).some(({ bodies }) => bodies.includes(name)))
        await shredder.body(name);
    }
    if (undescribed.size === 0 && judged !== batch.at(-1)?.seq) break;
  }
  for (const subject of undescribed) await shredder.chunks(subject);
  if (judged > after) await cursor.update('bodies', () => judged);
}
