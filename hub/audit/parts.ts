import { Ledger } from '../backup/ledger.ts';
import type { Core } from '../core.ts';
import { Eraser } from './erase.ts';
import { SealCopy } from './seal-copy.ts';
import { Sealer } from './sealer.ts';
import { Seals } from './seals.ts';
import { Signer } from './signing.ts';

export type AuditParts = ReturnType<typeof auditParts>;

export function auditParts(core: Core) {
  const seals = new Seals(core.store, new Signer(core.keyring), core.journal.clock);
  const sealer = new Sealer(core, seals);
  return {
    seals,
    sealer,
    copy: new SealCopy(core, seals),
    ledger: new Ledger(core),
    eraser: new Eraser(core, sealer),
  };
}
