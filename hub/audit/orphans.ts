import type { ObjectInfo } from '@nats-io/obj';
import { z } from 'zod';
import { oldThrough } from '../clock/ageing.ts';
import type { Core } from '../core.ts';
import { chunksOf } from '../journal/bodies.ts';
import { lastSequence, readStream } from '../journal/reader.ts';
import { BODIES } from '../journal/streams.ts';
import { Shredder } from './shredder.ts';

/** A body is written seconds before the message that names it, so one of this age is waiting for nothing. */
const ORPHAN_AGE_MS = 3_600_000;

/** Removes the bodies that no message names: those of a write that failed, or that lost to its own duplicate. */
export async function sweepOrphans(core: Core): Promise<void> {
  const { store, state, index, journal } = core;
  const shredder = await Shredder.of(core);
  const cursor = state.table('sweeps', z.int());
  const after = (await cursor.get('bodies')) ?? 0;
  const through = await lastSequence(store, BODIES.name);
  const old = await oldThrough(core, { name: 'bodies', ageMs: ORPHAN_AGE_MS, end: through });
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
