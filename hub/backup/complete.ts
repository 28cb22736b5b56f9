import { auditParts } from '../audit/parts.ts';
import type { Core } from '../core.ts';
import { actionRecord, recordChange } from '../traces/actions.ts';
import { type Reapplied, reapplyRemovals } from './reapply.ts';
import { markRestore } from './restore-mark.ts';

export interface Completed extends Reapplied {
  /** Up to when the outside copy tells of revocations and erasures. Missing if it is gone, or older than the backup. */
  known_until?: string;
  /** The names of the tokens that do not work until an administrator confirms them. */
  held: string[];
}

/** Records a restore in the store that it has just filled, and takes back the access and the data that came with it. */
export async function completeRestore(core: Core, user: string, backupTime: string): Promise<Completed> {
  const { access, index, keyring, state } = core;
  const parts = auditParts(core);
  const outside = await parts.copy.latest();
  const isCurrent = outside && outside.through.events >= (index.messages.last('events')?.sequence ?? 0);

  await markRestore(state, outside);
  // The data key of the day may have been replaced since, for a reason.
  await keyring.rotate();
  await recordChange(core, actionRecord({ name: user }, 'restore', `the backup of ${backupTime}`));
  await access.sessions.endAll(core);
  const reapplied = await reapplyRemovals(core, parts);

  const entries = isCurrent ? await parts.ledger.entries() : [];
  const issued = new Set(entries.flatMap((entry) => ('issued' in entry ? entry.issued : [])));
  const held = await access.tokens.namesWhere((hash) => !issued.has(hash));
  for (const name of held) await access.tokens.setHeld(name, true);
  return { ...reapplied, known_until: isCurrent ? outside.time : undefined, held };
}
