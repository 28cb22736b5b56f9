import { SEALS } from '../../store/format/streams.ts';
import type { Store } from '../../store/jetstream/store.ts';

/** Since the latest seal. A hub in good health seals within seconds of any write, and every five minutes in silence. */
export async function sealAgeSeconds({ store }: { store: Store }): Promise<number> {
  const { state, created } = await store.manager.streams.info(SEALS.name);
  return Math.max(0, (Date.now() - Date.parse(state.messages > 0 ? state.last_ts : created)) / 1000);
}
