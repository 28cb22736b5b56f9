import type { Logger } from 'pino';
import { z } from 'zod';
import { Unavailable } from '../../../schemas/errors.ts';
import type { Connection } from '../../../schemas/ports/adapter.ts';
import type { Translation } from '../../../schemas/ports/receive.ts';
import { LONGEST_BUILD_MS } from '../../basics/builds.ts';
import type { Chores } from '../../basics/chores.ts';
import type { Setup } from '../../policy/setup.ts';
import type { Background } from '../../queue/background.ts';
import type { Index } from '../../store/index/index.ts';
import { refOf } from '../../store/index/refs.ts';
import { actionRecord } from '../../store/journal/actions.ts';
import type { Journal } from '../../store/journal/journal.ts';
import type { Keyring } from '../../store/keys/keyring.ts';
import type { State } from '../../store/state/state.ts';
import type { Agents } from '../agents/agents.ts';
import { missedBuilds } from './missed-builds.ts';
import { admit } from './receive.ts';

interface Parts {
  setup: Setup;
  log: Logger;
  chores: Chores;
  keyring: Keyring;
  state: State;
  index: Index;
  journal: Journal;
  agents: Agents;
}

/** Covers the difference between our clock and the service's. What turns up twice is a duplicate like any other. */
const OVERLAP_MS = 2 * 60_000;

const Position = z.object({ firstSeen: z.number(), checkedUntil: z.number() });
type Position = z.infer<typeof Position>;

/** What was asked by a clock that ran ahead found nothing, so nothing counts as checked. */
const rewound = ({ firstSeen, checkedUntil }: Position, now: number): Position => ({
  firstSeen: firstSeen <= now ? firstSeen : now - Math.max(0, checkedUntil - firstSeen),
  checkedUntil: 0,
});

/** A clock that was put back may be the wrong one. The service then tells of all that has happened since its date. */
async function unlessFromTheFuture(missed: AsyncIterable<Translation> | Translation[], connection: string) {
  const all: Translation[] = [];
  for await (const translation of missed) {
    const time = 'event' in translation ? translation.event.timestamp : undefined;
    if (time && Date.parse(time) > Date.now() + OVERLAP_MS)
      throw new Unavailable(`this hub's clock is behind: ${connection} has an event of ${time}`);
    all.push(translation);
  }
  return all;
}

/** Some senders never send a webhook again, so the leader asks them what happened: when it starts, and then now and again. */
export function catchUp(parts: Parts): Background {
  const positions = parts.state.table('catch-up', Position);

  /** A build or deployment that was reported by an upload has another identity, and must not be answered twice. */
  function isKnownBuild(connection: string, translation: Translation): boolean {
    if (!('event' in translation) || !translation.event.refs.build) return false;
    const { event } = translation;
    const { refs, type, timestamp } = event;
    const since = timestamp === undefined ? undefined : Date.parse(timestamp) - LONGEST_BUILD_MS;
    const status = event.type === 'test_result' ? event.result : undefined;
    const build = refOf(parts.keyring, 'build', `${refs.build?.job}#${refs.build?.number}`);
    return parts.index.traces
      .find({ refs: [build], type, status, since, limit: 10 })
      .some((trace) => parts.setup.connectionName(trace.connection ?? '') === connection);
  }

  async function ask(name: string, connection: Connection, signal: AbortSignal): Promise<void> {
    const { config, names } = parts.setup;
    const id = names.idOf('connections', name);
    const startedAt = Date.now();
    const stored = await positions.get(id);
    const wasPutBack = stored !== undefined && stored.checkedUntil > startedAt + OVERLAP_MS;
    const position = wasPutBack ? rewound(stored, startedAt) : stored;
    // What happened before a connection was first seen was never ours to answer.
    if (position && config.catchUp.window > 0) {
      const since = new Date(
        Math.max(position.firstSeen, position.checkedUntil - OVERLAP_MS, startedAt - config.catchUp.window),
      );
      const missed = connection.missed?.(since, [...config.projects.values()], signal) ?? [];
      const builds = missedBuilds(parts, { name, connection }, since, signal);
      for (const news of [missed, builds])
        for await (const translation of wasPutBack ? await unlessFromTheFuture(news, name) : news) {
          if (news === missed && isKnownBuild(name, translation)) continue;
          const origin = actionRecord({ name: 'signalbox' }, 'caught up from', name);
          await admit(parts, { connection: name, translation, authority: 'connection', origin });
        }
    }
    await positions.update(id, () => ({
      firstSeen: position?.firstSeen ?? startedAt,
      checkedUntil: startedAt,
    }));
  }

  async function askAll(signal: AbortSignal): Promise<void> {
    const { connections, config } = parts.setup;
    const senders = [...connections].filter(
      ([name, { missed }]) => missed && config.connections[name]?.webhookSecret.length,
    );
    const outcomes = await Promise.allSettled(
      senders.map(([name, connection]) => ask(name, connection, signal)),
    );
    for (const outcome of outcomes) if (outcome.status === 'rejected') throw outcome.reason;
  }

  return {
    lead: ({ ending }) =>
      parts.chores.repeat(
        { name: 'catch up', everyMs: parts.setup.config.catchUp.every, run: () => askAll(ending) },
        ending,
      ),
  };
}
