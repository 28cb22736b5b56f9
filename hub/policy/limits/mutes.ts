import { z } from 'zod';
import { describeAddress } from '../../../schemas/address.ts';
import type { Destination } from '../../../schemas/records.ts';
import type { Keyring } from '../../store/keys/keyring.ts';
import type { State } from '../../store/state/state.ts';
import { type Place, standingOf } from '../order/newer.ts';
import type { Setup } from '../setup.ts';

interface Parts {
  setup: Setup;
  keyring: Keyring;
  state: State;
}

/** The last command that counted. A bare boolean was stored without its place. */
const Mute = z.union([
  z.boolean().transform((isMuted) => ({ isMuted, order: 0, arrival: 0 })),
  z.object({ isMuted: z.boolean(), order: z.number(), arrival: z.number() }),
]);

/** The threads in which people have asked every agent to be silent. */
export function mutedThreads({ state, keyring, setup }: Parts) {
  const table = state.table('mutes', Mute);
  const nameOf = ({ connection, address }: Destination) =>
    keyring.hash('mute', setup.names.idOf('connections', connection), address.kind, describeAddress(address));
  return {
    /** Commands are sent, and tried again, in any order. Returns whether this one is the last word. */
    async set(thread: Destination, isMuted: boolean, { order, arrival }: Place): Promise<boolean> {
      const given = { isMuted, order, arrival };
      const kept = await table.update(nameOf(thread), (last) =>
        last && standingOf(given, last) === 'older' ? last : given,
      );
      return kept === given;
    },
    has: async (thread: Destination) => (await table.get(nameOf(thread)))?.isMuted ?? false,
  };
}
