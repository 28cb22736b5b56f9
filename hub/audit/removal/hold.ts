/** A backup copies one stream after another, so nothing may leave the journal meanwhile. Any hub may take one. */
import { z } from 'zod';
import { pause } from '../../basics/pause.ts';
import type { State } from '../../store/state/state.ts';

/** A hold lapses by itself, so a backup that dies keeps nothing for long. */
const HOLD_MS = 120_000;
const RENEW_MS = HOLD_MS / 4;
const LOOK_AGAIN_MS = 1000;

const holds = (state: State) => state.table('backups', z.int());

/** Holds removals back for as long as `parts` keep being taken. */
export async function* holdingRemovals<Part>(state: State, parts: AsyncIterable<Part>): AsyncIterable<Part> {
  let renewedAt = Number.NEGATIVE_INFINITY;
  for await (const part of parts) {
    if (performance.now() - renewedAt > RENEW_MS) {
      renewedAt = performance.now();
      await holds(state).update('until', () => Date.now() + HOLD_MS);
    }
    yield part;
  }
}

/** One that ends further off than any could was dated by a clock that has since been put back. */
async function isHeld(state: State): Promise<boolean> {
  const left = ((await holds(state).get('until')) ?? 0) - Date.now();
  return left > 0 && left < 2 * HOLD_MS;
}

/** Does a removal that can wait once no backup is being taken, unless the signal fires first. */
export async function betweenBackups(state: State, signal: AbortSignal, remove: () => Promise<void>) {
  while (await isHeld(state)) if (!(await pause(LOOK_AGAIN_MS, signal))) return;
  await remove();
}
