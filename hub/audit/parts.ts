import type { NatsConnection } from '@nats-io/transport-node';
import type { Logger } from 'pino';
import type { Access } from '../policy/access/access.ts';
import type { Setup } from '../policy/setup.ts';
import type { Index } from '../store/index/index.ts';
import type { Store } from '../store/jetstream/store.ts';
import type { Journal } from '../store/journal/journal.ts';
import type { Keyring } from '../store/keys/keyring.ts';
import type { State } from '../store/state/state.ts';
import { Eraser } from './removal/erase.ts';
import { Ledger } from './removal/ledger.ts';
import { SealCopy } from './seals/seal-copy.ts';
import { Sealer } from './seals/sealer.ts';
import { Seals } from './seals/seals.ts';
import { Signer } from './seals/signing.ts';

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

export type AuditParts = ReturnType<typeof auditParts>;

export function auditParts(parts: Parts) {
  const seals = new Seals(parts.store, new Signer(parts.keyring), parts.journal.clock);
  const sealer = new Sealer(parts, seals);
  return {
    seals,
    sealer,
    copy: new SealCopy(parts, seals),
    ledger: new Ledger(parts),
    eraser: new Eraser(parts, sealer),
  };
}
