import type { Logger } from 'pino';
import { messageOf } from '../../../schemas/errors.ts';
import { pause } from '../../basics/pause.ts';
import type { Keyring } from './keyring.ts';

const ROUND_MS = 1000;
/** Slow enough not to flood Vault's audit log. */
const RETRY_MS = 5000;

/** Keeps this hub's keys and its login fresh, until the signal fires. A failure is logged once, and so is its end. */
export function keepKeysFresh(
  { keyring, log }: { log: Logger; keyring: Keyring },
  signal: AbortSignal,
): void {
  async function repeat(job: string, work: () => Promise<void>): Promise<void> {
    let isFailing = false;
    while (await pause(isFailing ? RETRY_MS : ROUND_MS, signal)) {
      try {
        await work();
        if (isFailing) log.info(`${job} works again`);
        isFailing = false;
      } catch (error) {
        if (!isFailing && !signal.aborted) log.warn({ reason: messageOf(error) }, `${job} failed`);
        isFailing = true;
      }
    }
  }

  // Apart, so that a login which hangs never keeps a rotation from being noticed.
  void repeat('Refreshing the data keys', () => keyring.refresh());
  void repeat('Staying logged in to Vault', async () => keyring.stored.wrapper.keepAlive?.());
}
