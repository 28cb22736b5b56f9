import { setTimeout as sleep } from 'node:timers/promises';
import { JetStreamApiError } from '@nats-io/jetstream';
import { TimeoutError } from '@nats-io/transport-node';

const ATTEMPTS = 8;
const ELECTION_PAUSE_MS = 1000;

/** How a cluster answers while it chooses a leader. */
export const isLeaderless = (error: unknown): boolean =>
  error instanceof JetStreamApiError && error.status === 503;

/**
 * Asks again while a cluster has nobody to answer, as during an election. Wrap whatever makes a consumer: a cluster
 * puts each on a server chosen by chance, and for minutes that may be one which has died.
 */
export async function onLiveServer<Result>(ask: () => Promise<Result>): Promise<Result> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await ask();
    } catch (error) {
      if (attempt === ATTEMPTS) throw error;
      if (isLeaderless(error)) await sleep(ELECTION_PAUSE_MS);
      else if (!(error instanceof TimeoutError)) throw error;
    }
  }
}
