import { TimeoutError } from '@nats-io/transport-node';

const ATTEMPTS = 8;

/**
 * Wrap whatever makes a consumer, as listing a bucket's keys does. A cluster puts each on a server chosen by chance,
 * and for minutes that may be one which has died, so that the request goes unanswered.
 */
export async function onLiveServer<Result>(makeConsumer: () => Promise<Result>): Promise<Result> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await makeConsumer();
    } catch (error) {
      if (!(error instanceof TimeoutError) || attempt === ATTEMPTS) throw error;
    }
  }
}
