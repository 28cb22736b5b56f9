import { z } from 'zod';
import { Replay, Replayable } from '../../../schemas/api/replay.ts';
import { Unavailable } from '../../../schemas/errors.ts';
import { Name, TraceId } from '../../../schemas/names.ts';
import { type RunAgent, replayTrace } from '../../audit/replay/rerun.ts';
import { findTrace, projectsFor } from '../../audit/traces/summary.ts';
import type { Agents } from '../../pipeline/agents/agents.ts';
import type { Setup } from '../../policy/setup.ts';
import type { Index } from '../../store/index/index.ts';
import { actionRecord, recordAccess } from '../../store/journal/actions.ts';
import type { Journal } from '../../store/journal/journal.ts';
import type { Feature } from '../feature.ts';
import { operation } from '../operation.ts';
import { Moment } from './moment.ts';

interface Parts {
  setup: Setup;
  index: Index;
  journal: Journal;
  agents: Agents;
}

const PAGE = 1000;

/** A replay never meets the broker or the courier, so it can neither call out nor reply. */
export function replay(parts: Parts): Feature {
  const { index, journal, agents } = parts;
  const closing = new AbortController();

  const runAgent: RunAgent = async (agent, rerun) => {
    await agents.summon(agent, closing.signal);
    const timeoutMs = agents.termsOf(agent).grant.limits.timeout_ms;
    return parts.setup.redact(
      await agents.run(agent, { ...rerun, writes: false, timeoutMs, signal: closing.signal }),
    );
  };

  const one = operation({
    method: 'POST',
    path: '/traces/:id/replay',
    summary: "Run a trace's agents again on the recorded answers, and compare; the replay is recorded",
    permission: 'audit',
    input: z.object({ id: TraceId, agent: Name.optional() }),
    output: Replay,
    async run({ id, agent }, principal) {
      await recordAccess(
        parts,
        await findTrace(parts, id, principal),
        actionRecord(principal, 'replay', agent),
      );
      return parts.setup.redact(await replayTrace(id, await journal.read(id), runAgent, agent));
    },
  });

  const list = operation({
    method: 'GET',
    path: '/replayable',
    summary: 'List the traces of a period that hold a report by an agent',
    permission: 'audit',
    input: z.object({
      agent: Name,
      since: Moment,
      project: Name.optional(),
      before: z.coerce.number().int().optional(),
    }),
    output: Replayable,
    run({ project, ...filter }, principal) {
      const found = index.traces.find({
        ...filter,
        projects: projectsFor(parts, principal, project),
        limit: PAGE,
      });
      return { trace_ids: found.map(({ trace }) => trace), next: found[PAGE - 1]?.sequence };
    },
  });

  return { operations: [one, list], close: () => closing.abort(new Unavailable('the hub is stopping')) };
}
