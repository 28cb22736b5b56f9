import { z } from 'zod';
import type { Connection } from '../../schemas/ports/adapter.ts';
import type { Translation } from '../../schemas/ports/receive.ts';
import type { Core, Feature } from '../core.ts';
import { refOf } from '../index/refs.ts';
import { actionRecord } from '../traces/actions.ts';
import { admit } from './receive.ts';

/** Covers the difference between our clock and the service's. What turns up twice is a duplicate like any other. */
const OVERLAP_MS = 2 * 60_000;

const Position = z.object({ firstSeen: z.number(), checkedUntil: z.number() });

/** Some senders never send a webhook again, so the leader asks them what happened: when it starts, and then now and again. */
export function catchUp(core: Core): Feature {
  const positions = core.state.table('catch-up', Position);

  /** A build that was reported by an upload has another identity, and must not be answered twice. */
  function isKnownBuild(connection: string, translation: Translation): boolean {
    if (!('event' in translation) || translation.event.type !== 'test_result') return false;
    const { refs, result } = translation.event;
    const build = refOf(core.keyring, 'build', `${refs.build?.job}#${refs.build?.number}`);
    return core.index.traces
      .find({ refs: [build], status: result, limit: 10 })
      .some((trace) => core.site.connectionName(trace.connection ?? '') === connection);
  }

  async function ask(name: string, connection: Connection, signal: AbortSignal): Promise<void> {
    const { config, names } = core.site;
    const id = names.idOf('connections', name);
    const startedAt = Date.now();
    const position = await positions.get(id);
    // What happened before a connection was first seen was never ours to answer.
    if (position && config.catchUp.window > 0) {
      const since = new Date(
        Math.max(position.firstSeen, position.checkedUntil - OVERLAP_MS, startedAt - config.catchUp.window),
      );
      for await (const translation of connection.missed?.(since, [...config.projects.values()], signal) ??
        []) {
        if (isKnownBuild(name, translation)) continue;
        const origin = actionRecord({ name: 'signalbox' }, 'caught up from', name);
        await admit(core, { connection: name, translation, authority: 'connection', origin });
      }
    }
    await positions.update(id, () => ({
      firstSeen: position?.firstSeen ?? startedAt,
      checkedUntil: startedAt,
    }));
  }

  async function askAll(signal: AbortSignal): Promise<void> {
    const { connections, config } = core.site;
    const senders = [...connections].filter(
      ([name, { missed }]) => missed && config.connections[name]?.webhookSecret.length,
    );
    const outcomes = await Promise.allSettled(
      senders.map(([name, connection]) => ask(name, connection, signal)),
    );
    for (const outcome of outcomes) if (outcome.status === 'rejected') throw outcome.reason;
  }

  return {
    duty: ({ ending }) =>
      core.chores.repeat(
        { name: 'catch up', everyMs: core.site.config.catchUp.every, run: () => askAll(ending) },
        ending,
      ),
  };
}
