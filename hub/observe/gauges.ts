import { Gauge, type Registry } from 'prom-client';
import { daysOfRoomLeft } from '../audit/room.ts';
import { sealAgeSeconds } from '../audit/seal-age.ts';
import type { Core } from '../core.ts';
import { whyNotReady } from '../http/readiness.ts';
import { lastSequence, nextMessage } from '../journal/reader.ts';
import { STREAMS, streamName } from '../journal/streams.ts';

const QUEUES = ['runs', 'replies'] as const;
const OPEN_STATES = ['pending', 'waiting', 'dead'] as const;

type Sample = [labels: Record<string, string>, value: number];

/** What is measured only when Prometheus asks. */
export function addGauges(core: Core, registry: Registry, isLeading: () => boolean): void {
  const { index, store, agents, keyring } = core;

  function gauge(name: string, help: string, labelNames: string[], read: () => Promise<number | Sample[]>) {
    const metric = new Gauge({
      name: `signalbox_${name}`,
      help,
      labelNames,
      registers: [],
      async collect() {
        // What cannot be read now is left out, never shown as 0, and must not fail the whole scrape.
        const found = await read().catch(() => []);
        this.reset();
        this.remove({});
        if (typeof found === 'number') this.set(found);
        else for (const [labels, value] of found) this.set(labels, value);
      },
    });
    registry.registerMetric(metric);
  }

  gauge('ready', '1 if this hub would accept a webhook', [], async () => Number(!(await whyNotReady(core))));
  gauge('leader', '1 on the hub that runs agents, replies and seals', [], async () => Number(isLeading()));
  gauge('chores_failing', 'Recurring jobs whose last try failed', [], async () => core.chores.failing.size);
  gauge('seal_age_seconds', 'Since the latest seal', [], () => sealAgeSeconds(core));
  gauge('room_seconds', 'Until the store is full', [], async () => (await daysOfRoomLeft(core)) * 86_400);
  gauge('keys_ahead', "1 if this hub holds tomorrow's data key", [], async () => Number(keyring.isAhead()));

  gauge('agent_replicas', 'Replicas that are serving', ['agent'], async () =>
    agents.status().map(({ name, replicas }) => [{ agent: name }, replicas]),
  );

  gauge('tasks', 'Runs and replies that have not ended well', ['queue', 'state'], async () => {
    const backlog = index.tasks.backlog();
    return QUEUES.flatMap((queue) =>
      OPEN_STATES.map((state): Sample => {
        const row = backlog.find((each) => each.queue === queue && each.state === state);
        return [{ queue, state }, row?.count ?? 0];
      }),
    );
  });

  gauge('lag_seconds', 'How long the oldest pending task has been due', ['queue'], async () => {
    const backlog = index.tasks.backlog();
    return QUEUES.map((queue) => {
      const row = backlog.find((each) => each.queue === queue && each.state === 'pending');
      return [{ queue }, row ? Math.max(0, Date.now() - row.oldest) / 1000 : 0];
    });
  });

  gauge('index_lag_messages', 'Journal messages that this hub has yet to follow', ['stream'], () =>
    Promise.all(
      STREAMS.map(async (stream): Promise<Sample> => {
        const name = streamName(stream);
        // Counted from a message that exists, since erased ones at the end are no lag.
        const next = await nextMessage(store, name, (index.messages.last(stream)?.sequence ?? 0) + 1);
        return [{ stream }, next ? (await lastSequence(store, name)) - next.seq + 1 : 0];
      }),
    ),
  );
}
