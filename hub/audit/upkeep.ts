import type { NatsConnection } from '@nats-io/transport-node';
import type { Logger } from 'pino';
import type { Chores } from '../basics/chores.ts';
import { pause } from '../basics/pause.ts';
import type { Access } from '../policy/access/access.ts';
import type { Setup } from '../policy/setup.ts';
import type { Background } from '../queue/background.ts';
import type { Index } from '../store/index/index.ts';
import type { Store } from '../store/jetstream/store.ts';
import type { Journal } from '../store/journal/journal.ts';
import type { Keyring } from '../store/keys/keyring.ts';
import type { State } from '../store/state/state.ts';
import { reapplyRemovals } from './backup/reapply.ts';
import { auditChecks } from './checks.ts';
import type { AuditParts } from './parts.ts';
import { applyExpiry, dueExpiry } from './removal/expiry.ts';
import { betweenBackups } from './removal/hold.ts';
import { sweepOrphans } from './removal/orphans.ts';
import { guardRoom } from './room.ts';
import { skipCutPositions } from './seals/cut.ts';

interface Parts {
  setup: Setup;
  log: Logger;
  chores: Chores;
  access: Access;
  nats: NatsConnection;
  store: Store;
  keyring: Keyring;
  state: State;
  index: Index;
  journal: Journal;
}

const SECOND = 1000;
const HOUR = 3_600_000;
const LAST_SEAL_TIMEOUT_MS = 3000;

/** Seals the journal, and removes from it only what a signature allows. */
export function auditUpkeep(parts: Parts, auditing: AuditParts): Background {
  const { seals, sealer, copy, ledger, eraser } = auditing;
  const closing = new AbortController();
  let upkeep: Promise<unknown> | undefined;
  let purged: string | undefined;
  let isReapplied = false;

  const every = (everyMs: number, until: AbortSignal, name: string, run: () => Promise<unknown>) =>
    parts.chores.repeat({ name, everyMs, run }, until);

  async function followSeals(): Promise<void> {
    parts.journal.sealed = (await seals.end()).seal?.through ?? parts.journal.sealed;
    await copy.update();
  }

  async function keepRemovals(): Promise<void> {
    if (!isReapplied) await reapplyRemovals(parts, auditing);
    isReapplied = true;
    await ledger.update();
  }

  async function signExpiry(): Promise<void> {
    const expiry = await dueExpiry(parts, seals);
    if (expiry) await sealer.seal(expiry);
  }

  async function purgeExpired(): Promise<void> {
    const expiry = (await seals.end()).seal?.expiry;
    if (!expiry || JSON.stringify(expiry) === purged) return;
    await betweenBackups(parts.state, closing.signal, () => applyExpiry(parts, expiry, closing.signal));
    purged = JSON.stringify(expiry);
  }

  /** What every hub does, leading or not. A first round is over before any request is taken. */
  async function beginUpkeep(): Promise<void> {
    await Promise.allSettled([
      guardRoom(parts),
      followSeals(),
      skipCutPositions(parts, seals).then(keepRemovals),
    ]);
    upkeep = Promise.all([
      every(SECOND, closing.signal, 'copy the latest seal', followSeals),
      every(SECOND, closing.signal, 'keep revocations and erasures beside the seal', keepRemovals),
      every(2 * SECOND, closing.signal, "measure the journal's room", () => guardRoom(parts)),
      every(2 * SECOND, closing.signal, 'look for a cut stream', () => skipCutPositions(parts, seals)),
      every(2 * SECOND, closing.signal, 'purge expired traces', purgeExpired),
    ]);
  }

  return {
    checks: () => auditChecks(parts, auditing),
    start: beginUpkeep,

    async lead({ ending }) {
      const expiryMs = Math.max(SECOND, Math.min(HOUR, parts.setup.config.journal.retention / 10));
      await Promise.all([
        every(SECOND, ending, 'seal the journal', () => sealer.seal()),
        every(5 * SECOND, ending, 'finish erasures', () => eraser.finishAll()),
        every(expiryMs, ending, 'expire old traces', () => betweenBackups(parts.state, ending, signExpiry)),
        every(HOUR, ending, 'remove orphaned bodies', () =>
          betweenBackups(parts.state, ending, () => sweepOrphans(parts)),
        ),
      ]);
    },

    async close() {
      closing.abort();
      const lastSeal = sealer
        .sealEverything()
        .then(followSeals)
        .then(() => ledger.update())
        .catch((err: unknown) => parts.log.warn({ err }, 'The last seal could not be written or copied'));
      const timeout = new AbortController();
      // NATS may be away. The next hub to lead then seals whatever is left.
      await Promise.race([Promise.all([upkeep, lastSeal]), pause(LAST_SEAL_TIMEOUT_MS, timeout.signal)]);
      timeout.abort();
    },
  };
}
