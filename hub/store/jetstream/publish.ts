import { setTimeout as sleep } from 'node:timers/promises';
import type { JetStreamClient, PubAck } from '@nats-io/jetstream';
import { endOfTurn } from '../../../bus/turn.ts';
import { messageOf, Unavailable } from '../../../schemas/errors.ts';
import { headersOf, type StoredMessage } from '../format/message.ts';

/** Long enough for a cluster to choose a new leader, short enough to answer before senders give up. */
const TIMEOUT_MS = 4000;
const PAUSE_MS = 200;

/** Resolves once the message, or an earlier one with its id, is on disk. */
export async function publish(client: JetStreamClient, message: StoredMessage, id: string): Promise<PubAck> {
  const deadline = performance.now() + TIMEOUT_MS;
  let refusals = 0;
  await endOfTurn();
  for (;;) {
    try {
      const ack = await client.publish(message.subject, message.payload, {
        msgID: refusals < 2 ? id : `${id}~${refusals}`,
        headers: headersOf(message),
        timeout: TIMEOUT_MS,
      });
      if (ack.seq > 0) return ack;
      // A cluster remembers the id of a write that it refused, and calls each retry a duplicate of nothing.
      refusals++;
      throw new Error('the cluster did not store the message');
    } catch (cause) {
      if (performance.now() + PAUSE_MS > deadline) {
        throw new Unavailable(`the journal cannot be written: ${messageOf(cause)}`, { cause });
      }
      await sleep(PAUSE_MS);
    }
  }
}
