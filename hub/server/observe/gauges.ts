import { Gauge, type Registry } from 'prom-client';
import { Grade } from '../../../schemas/grades.ts';
import { Figures } from '../../audit/grades/figures.ts';
import { daysOfRoomLeft } from '../../audit/room.ts';
import { sealAgeSeconds } from '../../audit/seals/seal-age.ts';
import type { Chores } from '../../basics/chores.ts';
import type { Agents } from '../../pipeline/agents/agents.ts';
import type { Setup } from '../../policy/setup.ts';
import type { Ownership } from '../../queue/ownership/ownership.ts';
import { LEAD } from '../../queue/ownership/shares.ts';
import { STREAMS, streamName } from '../../store/format/streams.ts';
import type { Index } from '../../store/index/index.ts';
import { lastSequence, nextMessage } from '../../store/jetstream/reader.ts';
import type { Store } from '../../store/jetstream/store.ts';
import type { Journal } from '../../store/journal/journal.ts';
import type { Keyring } from '../../store/keys/keyring.ts';
import { whyNotReady } from '../http/readiness.ts';

interface Parts {
  setup: Setup;
  chores: Chores;
  store: Store;
  keyring: Keyring;
  index: Index;
  journal: Journal;
  agents: Agents;
  ownership: Ownership;
}

const QUEUES = ['runs', 'replies'] as const;
const OPEN_STATES = ['pending', 'waiting', 'dead'] as const;
const GRADED_MS = 30 * 86_400_000;

type Sample = [labels: Record<string, string>, value: number];

/** What is measured only when Prometheus asks. */
export function addGauges(parts: Parts, registry: Registry): void {
  const { index, store, agents, keyring, ownership } = parts;
  const figures = new Figures(parts);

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

  gauge('ready', '1 if this hub would accept a webhook', [], async () => Number(!(await whyNotReady(parts))));
  gauge('leader', '1 on the hub that seals and expires', [], async () => Number(ownership.holds(LEAD)));
  gauge(
    'projects',
    'Those whose runs and replies this hub does',
    [],
    async () => [...parts.setup.config.projects.keys()].filter((name) => ownership.holds(name)).length,
  );
  gauge('chores_failing', 'Recurring jobs whose last try failed', [], async () => parts.chores.failing.size);
  gauge('seal_age_seconds', 'Since the latest seal', [], () => sealAgeSeconds(parts));
  gauge('room_seconds', 'Until the store is full', [], async () => (await daysOfRoomLeft(parts)) * 86_400);
  gauge('keys_ahead', "1 if this hub holds tomorrow's data key", [], async () => Number(keyring.isAhead()));

  gauge('agent_replicas', 'Replicas that are serving', ['agent'], async () =>
    agents.status().map(({ name, replicas }) => [{ agent: name }, replicas]),
  );

  gauge('tasks', 'Runs and replies that have not ended well', ['queue', 'state'], async () => {
    const backlog = index.tasks.backlog();
    return QUEUES.flatMap((queue) =>
      OPEN_STATES.map((state): Sample => {
        const groups = backlog.filter(({ first }) => first.queue === queue && first.state === state);
        return [{ queue, state }, groups.reduce((sum, { count }) => sum + count, 0)];
      }),
    );
  });

  gauge('lag_seconds', 'How long the oldest pending task has been due', ['queue'], async () => {
    const heads = index.tasks.heads();
    return QUEUES.map((queue) => {
      const lags = heads
        .filter((task) => task.queue === queue)
        .map(({ due, since }) => Date.now() - (due ?? since));
      return [{ queue }, Math.max(0, ...lags) / 1000];
    });
  });

  gauge('answers', 'Of the last 30 days, by grade', ['agent', 'verdict', 'project', 'grade'], async () => {
    const all = await figures.of({ projects: index.traces.projects(), since: Date.now() - GRADED_MS });
    return all.flatMap(({ agent, verdict, project = '', ...counts }) =>
      Grade.options.map((grade): Sample => [{ agent, verdict, project, grade }, counts[grade]]),
    );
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
