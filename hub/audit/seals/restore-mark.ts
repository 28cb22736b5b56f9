import { z } from 'zod';
import type { State } from '../../store/state/state.ts';
import type { SealHead } from './seal.ts';

const marks = (state: State) => state.table('restores', z.int());

/** The first release put no mark in its seals, and went by their dates. */
const markOf = ({ restored, time }: SealHead) => restored ?? Date.parse(time);

/**
 * A restore is a rollback. This mark, which takes the keys to write, is what tells it from a secret one.
 * It is the date, unless it must be later to exceed the marks before it: each seal repeats the one of its time.
 */
export async function markRestore(state: State, lastSeal: SealHead | undefined): Promise<void> {
  await marks(state).update('latest', (earlier = 0) =>
    Math.max(Date.now(), earlier + 1, lastSeal ? markOf(lastSeal) + 1 : 0),
  );
}

/** Zero if the store was never restored. */
export const restoreMark = async (state: State): Promise<number> => (await marks(state).get('latest')) ?? 0;

export const wasRestoredAfter = async (state: State, seal: SealHead): Promise<boolean> =>
  markOf(seal) < (await restoreMark(state));
