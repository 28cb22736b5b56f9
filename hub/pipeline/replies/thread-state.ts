import { stringify } from 'safe-stable-stringify';
import { z } from 'zod';
import { type Address, describeAddress } from '../../../schemas/address.ts';
import type { Setup } from '../../policy/setup.ts';
import type { Keyring } from '../../store/keys/keyring.ts';
import type { State } from '../../store/state/state.ts';
import { SeriesState } from './sections.ts';

export const ThreadState = z.object({
  posted: z.object({ id: z.string(), url: z.string().optional() }).optional(),
  creatingSince: z.number().optional().describe('When a creation was last begun whose outcome is not known'),
  series: z.record(z.string(), SeriesState).default({}),
});
export type ThreadState = z.infer<typeof ThreadState>;

export const threadTable = (state: State, kind: Address['kind']) =>
  state.table(`threads.${kind}`, ThreadState);

/** As they would be stored. */
export const isSame = (a: unknown, b: unknown): boolean => stringify(a) === stringify(b);

/** Whether two states differ in any field that a change would overwrite. */
export const differIn = (change: Partial<ThreadState>, a: ThreadState, b: ThreadState): boolean =>
  ThreadState.keyof().options.some((field) => field in change && !isSame(a[field], b[field]));

interface ThreadName {
  agent: string;
  connection: string;
  address: Address;
  project: string | undefined;
}

/** A thread's key in the state, and the marker in its comment. */
export function markerOf(
  { keyring, setup: { names } }: { setup: Setup; keyring: Keyring },
  { agent, connection, address, project }: ThreadName,
): string {
  const scope = address.kind === 'topic' ? names.idOf('projects', project) : '';
  const service = names.idOf('connections', connection);
  return keyring.hash('thread', agent, service, address.kind, scope, describeAddress(address));
}
