import type { Logger } from 'pino';
import { z } from 'zod';
import { Refused } from '../../../schemas/errors.ts';
import { Name, TraceId } from '../../../schemas/names.ts';
import { findTrace } from '../../audit/traces/summary.ts';
import type { Agents } from '../../pipeline/agents/agents.ts';
import type { Acceptance } from '../../pipeline/intake/accept.ts';
import { handOver } from '../../pipeline/intake/hand-over.ts';
import type { Principal } from '../../policy/access/principal.ts';
import type { Setup } from '../../policy/setup.ts';
import type { Index } from '../../store/index/index.ts';
import type { Journal } from '../../store/journal/journal.ts';
import { loadSubject } from '../../store/journal/subject.ts';
import type { Keyring } from '../../store/keys/keyring.ts';
import type { Feature } from '../feature.ts';
import { operation } from '../operation.ts';

interface Parts {
  setup: Setup;
  log: Logger;
  keyring: Keyring;
  index: Index;
  journal: Journal;
  agents: Agents;
}

export function fixRequests(parts: Parts): Feature {
  const isUnderWay = (trace: string) =>
    parts.index.tasks
      .ofTrace(trace)
      .some(({ queue, state }) => queue === 'runs' && (state === 'pending' || state === 'waiting'));

  /** Asking again while the agent is still at it gives the same trace. */
  async function ask(id: string, agent: string, principal: Principal): Promise<Acceptance> {
    const subject = await loadSubject(parts, await findTrace(parts, id, principal));
    if (!subject) throw new Refused(`trace ${id} holds no event`);
    for (let round = 0; ; round++) {
      const identity = [id, `${round}`];
      const accepted = await handOver(parts, { event: subject.event, agent, user: principal.name, identity });
      await parts.journal.caughtUp();
      if (!accepted.duplicate || isUnderWay(accepted.trace_id)) return accepted;
    }
  }

  const fix = operation({
    method: 'POST',
    path: '/traces/:id/fix',
    summary: "Give the trace's event to an agent that works on request. Answers with the new trace",
    permission: 'develop',
    input: z.object({ id: TraceId, agent: Name.default('fix') }),
    output: z.object({ trace_id: TraceId, duplicate: z.boolean() }),
    run: ({ id, agent }, principal) => ask(id, agent, principal),
  });
  return { operations: [fix] };
}
