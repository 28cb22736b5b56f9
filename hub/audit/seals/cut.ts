import type { Logger } from 'pino';
import { STREAMS, streamName, subjectOf } from '../../store/format/streams.ts';
import { isConflict } from '../../store/jetstream/conflict.ts';
import { lastSequence } from '../../store/jetstream/reader.ts';
import type { Store } from '../../store/jetstream/store.ts';
import type { Seals } from './seals.ts';

/** Each position costs two synced writes, and the start waits for them. */
const LONGEST_CUT = 5000;

/**
 * A stream that lost its end would give sealed positions to new messages, which no seal could then cover.
 * NATS cannot skip a position, so each is taken by an empty message, which is removed again.
 */
export async function skipCutPositions({ store, log }: { log: Logger; store: Store }, seals: Seals) {
  const { seal } = await seals.end();
  if (!seal) return;
  for (const stream of STREAMS) {
    const name = streamName(stream);
    const end = await lastSequence(store, name);
    const cut = seal.through[stream] - end;
    if (cut <= 0 || cut > LONGEST_CUT) continue;
    try {
      for (let last = end; last < seal.through[stream]; last++) {
        await store.client.publish(subjectOf(stream, undefined), '', { expect: { lastSequence: last } });
        await store.manager.streams.deleteMessage(name, last + 1, false);
      }
      log.error({ stream, cut }, 'The journal has lost sealed messages; run "signalbox audit verify"');
    } catch (error) {
      // Someone else wrote meanwhile, so the next round looks again.
      if (!isConflict(error)) throw error;
    }
  }
}
