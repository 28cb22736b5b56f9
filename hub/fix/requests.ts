import { z } from 'zod';
import { Refused } from '../../schemas/errors.ts';
import { Name, TraceId } from '../../schemas/names.ts';
import type { Principal } from '../access/principal.ts';
import { operation } from '../api/operation.ts';
import { loadSubject } from '../chains/subject.ts';
import type { Core, Feature } from '../core.ts';
import type { Acceptance } from '../intake/accept.ts';
import { findTrace } from '../traces/summary.ts';
import { handOver } from './hand-over.ts';

export function fixRequests(core: Core): Feature {
  const isUnderWay = (trace: string) =>
    core.index.tasks
      .ofTrace(trace)
      .some(({ queue, state }) => queue === 'runs' && (state === 'pending' || state === 'waiting'));

  /** Asking again while the agent is still at it gives the same trace. */
  async function ask(id: string, agent: string, principal: Principal): Promise<Acceptance> {
    const subject = await loadSubject(core, await findTrace(core, id, principal));
    if (!subject) throw new Refused(`trace ${id} holds no event`);
    for (let round = 0; ; round++) {
      const identity = [id, `${round}`];
      const accepted = await handOver(core, { event: subject.event, agent, user: principal.name, identity });
      await core.journal.caughtUp();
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
