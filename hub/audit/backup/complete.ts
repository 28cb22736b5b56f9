import type { NatsConnection } from '@nats-io/transport-node';
import type { Logger } from 'pino';
import type { Access } from '../../policy/access/access.ts';
import type { Setup } from '../../policy/setup.ts';
import type { Index } from '../../store/index/index.ts';
import type { Store } from '../../store/jetstream/store.ts';
import { actionRecord, recordChange } from '../../store/journal/actions.ts';
import type { Journal } from '../../store/journal/journal.ts';
import type { Keyring } from '../../store/keys/keyring.ts';
import type { State } from '../../store/state/state.ts';
import { auditParts } from '../parts.ts';
import { markRestore } from '../seals/restore-mark.ts';
import { type Reapplied, reapplyRemovals } from './reapply.ts';

interface Parts {
  setup: Setup;
  log: Logger;
  access: Access;
  nats: NatsConnection;
  store: Store;
  keyring: Keyring;
  state: State;
  index: Index;
  journal: Journal;
}

export interface Completed extends Reapplied {
  /** Up to when the outside copy tells of revocations and erasures. Missing if it is gone, or older than the backup. */
  known_until?: string;
  /** The names of the tokens that do not work until an administrator confirms them. */
  held: string[];
}

/** Records a restore in the store that it has just filled, and takes back the access and the data that came with it. */
export async function completeRestore(parts: Parts, user: string, backupTime: string): Promise<Completed> {
  const { access, index, keyring, state } = parts;
  const auditing = auditParts(parts);
  const outside = await auditing.copy.latest();
  const isCurrent = outside && outside.through.events >= (index.messages.last('events')?.sequence ?? 0);

  await markRestore(state, outside);
  // The data key of the day may have been replaced since, for a reason.
  await keyring.rotate();
  await recordChange(parts, actionRecord({ name: user }, 'restore', `the backup of ${backupTime}`));
  await access.sessions.endAll(parts);
  const reapplied = await reapplyRemovals(parts, auditing);

  const entries = isCurrent ? await auditing.ledger.entries() : [];
  const issued = new Set(entries.flatMap((entry) => ('issued' in entry ? entry.issued : [])));
  const held = await access.tokens.namesWhere((hash) => !issued.has(hash));
  for (const name of held) await access.tokens.setHeld(name, true);
  return { ...reapplied, known_until: isCurrent ? outside.time : undefined, held };
}
