import { z } from 'zod';
import type { Keyring } from '../store/keys/keyring.ts';
import type { State } from '../store/state/state.ts';
import type { Setup } from './setup.ts';

interface Parts {
  setup: Setup;
  keyring: Keyring;
  state: State;
}

const MOST_KEPT = 20;

const Acceptance = z.object({ id: z.string(), user: z.string() });
type Acceptance = z.infer<typeof Acceptance>;

/** What maintainers have accepted in one pull request. An id stands for exactly what its review listed. */
export function acceptancesIn({ state, keyring, setup }: Parts, project: string, pullRequest: number) {
  const table = state.table('acceptances', z.array(Acceptance));
  const name = keyring.hash('acceptances', setup.names.idOf('projects', project), String(pullRequest));
  return {
    all: async () => (await table.get(name)) ?? [],
    add: (acceptance: Acceptance) =>
      table.update(name, (earlier = []) =>
        earlier.some(({ id }) => id === acceptance.id) ? earlier : [...earlier, acceptance].slice(-MOST_KEPT),
      ),
  };
}
