import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFailed, test } from 'vitest';
import { quiescence, violations } from '../support/chaos/checker.ts';
import { accountWithRoom, faults } from '../support/chaos/faults.ts';
import { SENDERS, senders } from '../support/chaos/load.ts';
import { giveOwnAddress, NATS_AT_EVERY_ADDRESS, requireOwnNetwork } from '../support/chaos/network.ts';
import { seeded } from '../support/chaos/random.ts';
import { startWorld } from '../support/chaos/world.ts';
import { wrongDate } from '../support/clock.ts';
import { startCluster } from '../support/cluster.ts';
import { startVault } from '../support/vault.ts';

const SEED = Number(process.env.CHAOS_SEED ?? 1);
const FAULTS = Number(process.env.CHAOS_FAULTS ?? 100);
/** Events a second. */
const RATE = Number(process.env.CHAOS_RATE ?? 5);
/** Chooses kinds of fault by their names. */
const ONLY = new RegExp(process.env.CHAOS_ONLY ?? '');
/** After a fault, what was sent during it must be answered this soon. */
const RECOVERY_MS = 60_000;

test(
  `three hubs on a cluster keep their promises through ${FAULTS} faults, at ${RATE} events a second`,
  async () => {
    requireOwnNetwork();
    const [cluster, vault] = await Promise.all([
      startCluster({ ...accountWithRoom(), ...NATS_AT_EVERY_ADDRESS }),
      startVault(),
    ]);
    const settings = {
      nats: { url: cluster.url },
      keys: { vault: { url: vault.url, token: await vault.token() } },
    };
    const world = await startWorld(3, settings, (hub) => {
      hub.env = wrongDate(0);
      giveOwnAddress(hub);
    });
    onTestFailed(() => {
      for (const { output } of world.hubs) console.log(output.slice(-20_000));
    });
    const random = seeded(SEED);
    const sending = senders(world, [1, 1, 1, 2, 3], seeded(SEED + 1));
    const { sent } = sending;
    const kinds = faults(world, { cluster, vault, senders: sending }, random);

    /** Waits for the answer to an alert after the fault, and to all before it. Gives the longest wait, in seconds. */
    async function recovery(kind: string, from: number): Promise<number> {
      const to = Date.now();
      const posted = () => [...sent.postedAt].filter(([, time]) => time >= from);
      const unanswered = () =>
        posted().filter(([trace, time]) => time <= to && !world.deliveredAt.has(trace));
      const patience = { timeout: RECOVERY_MS, interval: 250, message: `no recovery after: ${kind}` };
      await expect
        .poll(
          () => ({
            goesOn: posted().some(([trace, time]) => time > to && world.deliveredAt.has(trace)),
            unanswered: unanswered().map(([trace]) => trace),
          }),
          patience,
        )
        .toEqual({ goesOn: true, unanswered: [] });
      const waits = posted().map(([trace, time]) => (world.deliveredAt.get(trace) ?? time) - time);
      return Math.round(Math.max(...waits) / 100) / 10;
    }

    const longestWaits: Record<string, number> = {};
    async function wreak() {
      await recovery('the start', 0);
      let left: string[] = [];
      for (let count = 0; count < FAULTS; count++) {
        // Each kind has its turn before any has another.
        if (left.length === 0) left = Object.keys(kinds).filter((kind) => ONLY.test(kind));
        const [kind] = left.splice(left.indexOf(random.pick(left)), 1);
        const from = Date.now();
        await kinds[kind]();
        const seconds = await recovery(kind, from);
        console.log(`${new Date(from).toISOString()} ${kind}: ${seconds} s`);
        longestWaits[kind] = Math.max(seconds, longestWaits[kind] ?? 0);
      }
    }

    const over = new AbortController();
    const pace = () => sleep((1000 * SENDERS) / RATE);
    await Promise.all([
      sending.sendLoad({ events: Number.POSITIVE_INFINITY, threadShare: 0.15, pace, signal: over.signal }),
      wreak().finally(() => over.abort()),
    ]);
    await quiescence(world);
    console.log(`${sent.count} events. The longest wait of an alert, in seconds:`);
    console.table(longestWaits);

    expect(violations(world, sent)).toEqual([]);
    for (const hub of world.hubs) {
      const { dead_letters } = await hub.api('GET', '/dead-letters');
      expect(dead_letters.map(({ trace_id }: any) => trace_id).sort()).toEqual(sent.harmful.toSorted());
    }
    expect((await world.hubs[0].cli('audit', 'verify', '--json')).json).toMatchObject({
      ok: true,
      messages: { expired: 0 },
    });
  },
  600_000 + FAULTS * 60_000,
);
