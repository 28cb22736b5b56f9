import { setTimeout as sleep } from 'node:timers/promises';

/** Waits, but no longer than until the signal fires. Returns whether to go on. */
export const pause = (ms: number, signal: AbortSignal): Promise<boolean> =>
  sleep(ms, true, { signal }).catch(() => false);

export const fired = (signal: AbortSignal): Promise<unknown> =>
  new Promise((resolve) => (signal.aborted ? resolve(undefined) : signal.addEventListener('abort', resolve)));
