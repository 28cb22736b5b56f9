import type { Access } from '../../policy/access/access.ts';
import type { Index } from '../../store/index/index.ts';
import { actionRecord, recordChange } from '../../store/journal/actions.ts';
import type { Journal } from '../../store/journal/journal.ts';
import type { Keyring } from '../../store/keys/keyring.ts';
import type { AuditParts } from '../parts.ts';

interface Parts {
  access: Access;
  keyring: Keyring;
  index: Index;
  journal: Journal;
}

const HUB = { name: 'signalbox' };

export interface Reapplied {
  /** The names of tokens. */
  revoked: string[];
  /** The ids of traces. */
  erased: string[];
}

/** Revokes and erases again what the ledger has and the store has lost, as to a restore or a disk's snapshot. */
export async function reapplyRemovals(
  parts: Parts,
  { ledger, seals, eraser }: AuditParts,
): Promise<Reapplied> {
  const { access, index, journal } = parts;
  const entries = await ledger.entries();

  const hashes = new Set(entries.flatMap((entry) => ('revoked' in entry ? entry.revoked : [])));
  const revoked = await access.tokens.namesWhere((hash) => hashes.has(hash));
  for (const name of revoked) {
    await recordChange(parts, actionRecord(HUB, 'revoke token again', name));
    await access.tokens.revoke(name);
  }

  await journal.caughtUp();
  const expired = (await seals.end()).seal?.expiry?.through.events ?? 0;
  const latest = new Map(
    entries.flatMap((entry) => ('erased' in entry ? [[entry.erased.trace, entry]] : [])),
  );
  // A trace that the store lacks gets its tombstone too, or its webhook would be accepted anew.
  const lost = [...latest.values()].filter(
    ({ erased, sequence }) => sequence > expired && !index.erasures.has(erased.trace),
  );
  for (const { erased } of lost)
    await eraser.carryOut(erased, actionRecord(HUB, 'erase', 'again, after a rollback'));
  return { revoked, erased: lost.map(({ erased }) => erased.trace) };
}
