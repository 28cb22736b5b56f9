import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Limits } from '../../../schemas/config/limits.ts';
import { Quotas } from '../../policy/limits/quotas.ts';
import { Gate } from './gate.ts';

const MINUTE = 60_000;

/** Gives the gate each event now, whenever it arrived, and says whether the gate held it back. */
function gateWith(limits: object = {}) {
  const stored = new Map<string, unknown>();
  const table = {
    get: async (name) => stored.get(name),
    set: async (name, value) => void stored.set(name, value),
  };
  const parts: any = {
    state: { table: () => table },
    keyring: { hash: (...parts) => parts.join(' ') },
    setup: { project: () => ({ limits: Limits.parse(limits) }), names: { idOf: (_, name) => name } },
    index: { traces: { get: (trace) => ({ time: Number(trace) }) } },
    journal: { append: async () => {} },
  };
  const gate = new Gate(parts, new Quotas(parts));
  const start = Date.now();
  return async (type: string, minutesAgo: number, step = 0) => {
    const since = start - minutesAgo * MINUTE;
    const task: any = { trace: String(since), name: 'run:a', route: 'a', queue: 'runs', step, since };
    const original = { type, refs: {}, status: 'firing', labels: { alertname: 'DiskFull' } };
    const run: any = { route: { reply: [] }, original };
    return (await gate.hold(task, run, new AbortController().signal)) !== undefined;
  };
}

test('alerts that arrived within the limits are no storm, in whatever order their backlog is worked off', async () => {
  const everyFourMinutes = Array.from({ length: 40 }, (_, n) => 4 * n);
  await fc.assert(
    fc.asyncProperty(fc.shuffledSubarray(everyFourMinutes), async (ages) => {
      const isHeld = gateWith();
      for (const age of ages) expect(await isHeld('incident_analysis', age)).toBe(false);
    }),
    { seed: 1 },
  );
});

test('a storm in a backlog is still one, in whatever order', async () => {
  await fc.assert(
    fc.asyncProperty(
      fc.shuffledSubarray([91, 92, 93, 94, 95, 96, 97, 98], { minLength: 8 }),
      async (ages) => {
        const isHeld = gateWith();
        const held = await Promise.all(ages.map((age) => isHeld('incident_analysis', age)));
        expect(held.filter((each) => !each)).toHaveLength(3);
        expect(await isHeld('incident_analysis', 0)).toBe(false);
      },
    ),
    { seed: 1 },
  );
});

test('a further attempt at a run is neither counted nor held back', async () => {
  const isHeld = gateWith({ runsPerHour: 2 });

  for (const step of [0, 1, 2, 3]) expect(await isHeld('test_result', 5, step)).toBe(false);

  expect([await isHeld('test_result', 4), await isHeld('test_result', 3)]).toEqual([false, true]);
});

test('what was counted while the clock was a day ahead holds nothing back today', async () => {
  const isHeld = gateWith({ runsPerHour: 1 });
  await isHeld('test_result', -24 * 60);

  expect(await isHeld('test_result', 0)).toBe(false);
});
