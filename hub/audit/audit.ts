import { betweenBackups } from '../backup/hold.ts';
import { reapplyRemovals } from '../backup/reapply.ts';
import type { Core, Feature } from '../core.ts';
import { pause } from '../work/pause.ts';
import { auditChecks } from './checks.ts';
import { skipCutPositions } from './cut.ts';
import { applyExpiry, dueExpiry } from './expiry.ts';
import { auditOperations } from './operations.ts';
import { sweepOrphans } from './orphans.ts';
import { auditParts } from './parts.ts';
import { guardRoom } from './room.ts';

const SECOND = 1000;
const HOUR = 3_600_000;
const LAST_SEAL_PATIENCE_MS = 3000;

/** Seals the journal, proves it, and removes from it only what a signature allows. */
export function audit(core: Core): Feature {
  const parts = auditParts(core);
  const { seals, sealer, copy, ledger, eraser } = parts;
  const closing = new AbortController();
  let upkeep: Promise<unknown> | undefined;
  let purged: string | undefined;
  let isReapplied = false;

  const every = (everyMs: number, until: AbortSignal, name: string, run: () => Promise<unknown>) =>
    core.chores.repeat({ name, everyMs, run }, until);

  async function followSeals(): Promise<void> {
    core.journal.sealed = (await seals.end()).seal?.through ?? core.journal.sealed;
    await copy.update();
  }

  async function keepRemovals(): Promise<void> {
    if (!isReapplied) await reapplyRemovals(core, parts);
    isReapplied = true;
    await ledger.update();
  }

  async function signExpiry(): Promise<void> {
    const expiry = await dueExpiry(core, seals);
    if (expiry) await sealer.seal(expiry);
  }

  async function purgeExpired(): Promise<void> {
    const expiry = (await seals.end()).seal?.expiry;
    if (!expiry || JSON.stringify(expiry) === purged) return;
    await betweenBackups(core.state, closing.signal, () => applyExpiry(core, expiry, closing.signal));
    purged = JSON.stringify(expiry);
  }

  /** What every hub does, leading or not. A first round is over before any request is taken. */
  async function beginUpkeep(): Promise<void> {
    await Promise.allSettled([
      guardRoom(core),
      followSeals(),
      skipCutPositions(core, seals).then(keepRemovals),
    ]);
    upkeep = Promise.all([
      every(SECOND, closing.signal, 'copy the latest seal', followSeals),
      every(SECOND, closing.signal, 'keep revocations and erasures beside the seal', keepRemovals),
      every(2 * SECOND, closing.signal, "measure the journal's room", () => guardRoom(core)),
      every(2 * SECOND, closing.signal, 'look for a cut stream', () => skipCutPositions(core, seals)),
      every(2 * SECOND, closing.signal, 'purge expired traces', purgeExpired),
    ]);
  }

  return {
    operations: auditOperations(core, parts),
    checks: () => auditChecks(core, parts),
    routes: (app) => void app.addHook('onReady', beginUpkeep),

    async duty({ ending }) {
      const expiryMs = Math.max(SECOND, Math.min(HOUR, core.site.config.journal.retention / 10));
      await Promise.all([
        every(SECOND, ending, 'seal the journal', () => sealer.seal()),
        every(5 * SECOND, ending, 'finish erasures', () => eraser.finishAll()),
        every(expiryMs, ending, 'expire old traces', () => betweenBackups(core.state, ending, signExpiry)),
        every(HOUR, ending, 'remove orphaned bodies', () =>
          betweenBackups(core.state, ending, () => sweepOrphans(core)),
        ),
      ]);
    },

    async close() {
      closing.abort();
      const lastSeal = sealer
        .sealEverything()
        .then(followSeals)
        .then(() => ledger.update())
        .catch((err: unknown) => core.log.warn({ err }, 'The last seal could not be written or copied'));
      const patience = new AbortController();
      // NATS may be away. The next hub to lead then seals whatever is left.
      await Promise.race([Promise.all([upkeep, lastSeal]), pause(LAST_SEAL_PATIENCE_MS, patience.signal)]);
      patience.abort();
    },
  };
}
