import { setTimeout as sleep } from 'node:timers/promises';
import { jetstreamManager } from '@nats-io/jetstream';
import { expect, test } from 'vitest';
import { alert } from '../support/alerts.ts';
import { quiescence, violations } from '../support/chaos/checker.ts';
import { senders } from '../support/chaos/load.ts';
import { seeded } from '../support/chaos/random.ts';
import { startWorld } from '../support/chaos/world.ts';
import { startNats } from '../support/nats.ts';

const KILLS = 4;
const EVENTS = 60;

test.each([1, 2])(
  'with %i hubs killed again and again, each webhook sent thrice and a third of writes failing, nothing is lost or doubled',
  async (count) => {
    const world = await startWorld(count, count > 1 ? { nats: { url: (await startNats()).url } } : {});
    const random = seeded(count);
    const faulted = new Set();
    for (const service of [world.jira, world.github]) {
      service.fault = ({ method }) => {
        const fault =
          method !== 'GET' && random.chance(1 / 3)
            ? random.pick(['502-before-storing', '502-after-storing'] as const)
            : undefined;
        faulted.add(fault);
        return fault;
      };
    }

    let kills = 0;
    let restarts = 0;
    const writes = () =>
      [...world.jira.requests, ...world.github.requests].filter(({ method }) => method !== 'GET').length;
    async function killRepeatedly() {
      while (kills < KILLS) {
        // Straight after a write, when its outcome is least likely to be known.
        const before = writes();
        await expect.poll(writes, { interval: 1, timeout: 60_000 }).toBeGreaterThan(before);
        const hub = world.hubs[kills++ % count];
        await hub.kill();
        await hub.start();
        restarts++;
      }
    }
    // Some events are kept for after each kill, and some for after the restart, so that there is always a write to wait for.
    const pace = async (n: number) => {
      while ((n % 12 < 6 ? kills : restarts) < Math.floor(n / (EVENTS / (KILLS + 1)))) await sleep(50);
    };
    const [sent] = await Promise.all([
      senders(world, [3], random).sendLoad({ events: EVENTS, threadShare: 0.9, pace }),
      killRepeatedly(),
    ]);
    await quiescence(world);

    expect(violations(world, sent)).toEqual([]);
    expect(faulted).toEqual(new Set([undefined, '502-before-storing', '502-after-storing']));
  },
  400_000,
);

test('the checker fails when a guarantee is broken on purpose', async () => {
  const world = await startWorld(1);
  const [hub] = world.hubs;
  const first = await senders(world, [1], seeded(1)).sendLoad({ events: 27, threadShare: 0.7 });
  const incident = 'Forgotten';
  await hub.send('alerts', alert(incident, { labels: { team: 'shop' } }));
  first.incidents.add(incident);
  await quiescence(world);
  expect(violations(world, first)).toEqual([]);

  // A hub that forgets where its tickets are and cannot find them again, and then drops accepted work.
  for (const issue of world.jira.site.issues) issue.labels = [];
  await (await jetstreamManager(await hub.nats())).streams.purge('KV_signalbox-state', {
    filter: '$KV.signalbox-state.threads.>',
  });
  await hub.send('alerts', alert(incident, { labels: { team: 'shop' }, startsAt: '2026-04-01T10:00:00Z' }));
  await hub.api('POST', '/routes/webhooks/pause', {});
  first.alerts.set('Dropped', (await hub.post('alerts', alert('Dropped'))).trace_id);
  await hub.api('POST', '/routes/webhooks/purge', {});

  expect(violations(world, first)).toEqual([
    expect.stringMatching(/^lost: Dropped/),
    `doubled: the ticket for ${incident}`,
  ]);
});
