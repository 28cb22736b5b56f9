import { z } from 'zod';
import { Decision, PendingApproval } from '../../../schemas/api/approvals.ts';
import { TraceId } from '../../../schemas/names.ts';
import { decisionsIn } from '../../audit/traces/decisions.ts';
import { findTrace } from '../../audit/traces/summary.ts';
import type { Chores } from '../../basics/chores.ts';
import type { Agents } from '../../pipeline/agents/agents.ts';
import { Decisions } from '../../pipeline/runs/approvals/decisions.ts';
import { idOf } from '../../pipeline/runs/approvals/request.ts';
import { type Principal, sees } from '../../policy/access/principal.ts';
import { isWithheldFrom } from '../../policy/access/withheld.ts';
import type { Setup } from '../../policy/setup.ts';
import type { Index } from '../../store/index/index.ts';
import type { TraceTask } from '../../store/index/tasks.ts';
import type { Journal } from '../../store/journal/journal.ts';
import { fullestEventIn } from '../../store/journal/run-record.ts';
import type { Keyring } from '../../store/keys/keyring.ts';
import type { Feature } from '../feature.ts';
import { operation } from '../operation.ts';

interface Parts {
  setup: Setup;
  chores: Chores;
  keyring: Keyring;
  index: Index;
  journal: Journal;
  agents: Agents;
}

export function approvals(parts: Parts): Feature {
  const decisions = new Decisions(parts);
  const waitingFor = (principal: Principal) =>
    parts.index.tasks.inState('waiting').filter(({ project }) => sees(principal, project));

  async function describe(task: TraceTask): Promise<PendingApproval> {
    const { time, tool, arguments: args, reason, expires } = await decisions.requestOf(task);
    return {
      id: idOf(task),
      trace_id: task.trace,
      project: task.project,
      agent: task.target,
      time,
      expires,
      tool,
      arguments: args,
      reason,
    };
  }

  const list = operation({
    method: 'GET',
    path: '/approvals',
    summary: 'List the calls that wait for a person, with their exact arguments',
    permission: 'develop',
    input: z.object({}),
    output: z.object({ approvals: z.array(PendingApproval) }),
    run: async (_, principal) => ({ approvals: await Promise.all(waitingFor(principal).map(describe)) }),
  });

  const decided = operation({
    method: 'GET',
    path: '/traces/:id/decisions',
    summary: "Tell how a trace's requests for approval ended, and what came of each",
    permission: 'view',
    input: z.object({ id: TraceId }),
    output: z.object({ decisions: z.array(Decision) }),
    async run({ id }, principal) {
      await findTrace(parts, id, principal);
      const records = await parts.journal.read(id);
      const event = fullestEventIn(records);
      const isWithheld = !!event && isWithheldFrom(principal, event);
      const shown = (note?: string) => (isWithheld ? undefined : parts.setup.redact(note));
      return { decisions: decisionsIn(records).map((each) => ({ ...each, note: shown(each.note) })) };
    },
  });

  const deciding = (verb: string, decision: 'approved' | 'rejected', summary: string) =>
    operation({
      method: 'POST',
      path: `/approvals/:id/${verb}`,
      summary,
      permission: 'develop',
      input: z.object({ id: z.string(), note: z.string().max(1000).optional() }),
      output: z.object({ id: z.string(), trace_id: TraceId, decision: z.literal(decision) }),
      async run({ id, note }, principal) {
        const word = { decision, user: principal.name, note };
        const trace_id = await decisions.decide(id, word, ({ project }) => sees(principal, project));
        return { id, trace_id, decision };
      },
    });

  return {
    operations: [
      list,
      decided,
      deciding('approve', 'approved', 'Let a waiting call be made'),
      deciding('reject', 'rejected', 'Refuse a waiting call'),
    ],
    async lead({ ending }) {
      await Promise.all([
        parts.chores.repeat(
          { name: 'expire approvals', everyMs: 1000, run: () => decisions.expire() },
          ending,
        ),
        parts.chores.repeat(
          { name: 'withdraw stale approvals', everyMs: 1000, run: () => decisions.withdrawStale(ending) },
          ending,
        ),
      ]);
    },
  };
}
