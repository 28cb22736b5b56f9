import { hash } from 'node:crypto';
import { z } from 'zod';
import { PendingApproval } from '../../../schemas/api/approvals.ts';
import { NotFound, Refused } from '../../../schemas/errors.ts';
import { TraceId } from '../../../schemas/names.ts';
import { now, ofKind, type RecordOf } from '../../../schemas/records.ts';
import type { Chores } from '../../basics/chores.ts';
import type { Agents } from '../../pipeline/agents/agents.ts';
import { Staleness, withdrawn } from '../../pipeline/runs/approvals/withdrawal.ts';
import { type Principal, sees } from '../../policy/access/principal.ts';
import type { Setup } from '../../policy/setup.ts';
import { nextStep } from '../../queue/steps.ts';
import type { Index } from '../../store/index/index.ts';
import type { TraceTask } from '../../store/index/tasks.ts';
import type { Journal } from '../../store/journal/journal.ts';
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

type Decision = Pick<RecordOf<'approval'>, 'decision' | 'user' | 'note'>;

const FORGE_MS = 30_000;
const WITHDRAWALS_RECALLED = 200;

/** Names one request. Whatever the run asks next has another id, so an approval cannot slip onto it. */
const idOf = ({ trace, name, step }: TraceTask) =>
  hash('sha256', `${trace} ${name} ${step}`, 'hex').slice(0, 12);

/** A run that waits for a person holds nothing in memory. The decision dispatches it again. */
export function approvals(parts: Parts): Feature {
  const { index, journal } = parts;
  const staleness = new Staleness(parts);
  const waitingFor = (principal: Principal) =>
    index.tasks.inState('waiting').filter(({ project }) => sees(principal, project));

  async function requestOf(task: TraceTask): Promise<RecordOf<'approval_request'>> {
    const request = ofKind(await journal.read(task.trace, ['approval_request']), 'approval_request').findLast(
      ({ route }) => route === task.route,
    );
    if (!request) throw new NotFound('the request is no longer in the journal');
    return request;
  }

  async function describe(task: TraceTask): Promise<PendingApproval> {
    const { time, tool, arguments: args, reason, expires } = await requestOf(task);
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

  /** Returns whether this decision was the first. */
  async function decide(task: TraceTask, decision: Decision): Promise<boolean> {
    const { route, key } = await requestOf(task);
    const step = nextStep(task, { state: 'pending' }, [
      { kind: 'approval', time: now(), route, key, ...decision },
    ]);
    return !(await journal.appendAndIndex(step)).duplicate;
  }

  const isExpired = ({ due = 0 }: TraceTask) => due <= journal.clock.now();

  async function expire(): Promise<void> {
    for (const task of index.tasks.inState('waiting').filter(isExpired))
      await decide(task, { decision: 'expired', user: 'signalbox' });
  }

  async function withdrawIfStale(task: TraceTask, signal: AbortSignal): Promise<boolean> {
    const why = await staleness.whyStale(task, signal);
    if (why) await journal.appendAndIndex(withdrawn(task, await requestOf(task), why));
    return why !== undefined;
  }

  async function withdrawStale(signal: AbortSignal): Promise<void> {
    for (const task of index.tasks.inState('waiting')) await withdrawIfStale(task, signal);
  }

  /** Whoever decides may be looking at a list from before the request was withdrawn. */
  async function whyNotWaiting(id: string, principal: Principal): Promise<Refused> {
    const task = index.traces
      .find({ outcome: 'withdrawn', limit: WITHDRAWALS_RECALLED })
      .flatMap(({ trace }) => index.tasks.ofTrace(trace))
      .find((each) => each.ended === 'withdrawn' && idOf({ ...each, step: each.step - 1 }) === id);
    if (!task || !sees(principal, task.project))
      return new NotFound(
        `no approval ${id} is waiting; it may have been decided or withdrawn, or have expired`,
      );
    const records = ofKind(await journal.read(task.trace, ['approval']), 'approval');
    const why = records.findLast(({ route }) => route === task.route)?.note;
    return new Refused(`approval ${id} was withdrawn, and nothing was done: ${why}`);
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

  const deciding = (verb: string, decision: 'approved' | 'rejected', summary: string) =>
    operation({
      method: 'POST',
      path: `/approvals/:id/${verb}`,
      summary,
      permission: 'develop',
      input: z.object({ id: z.string(), note: z.string().max(1000).optional() }),
      output: z.object({ id: z.string(), trace_id: TraceId, decision: z.literal(decision) }),
      async run({ id, note }, principal) {
        await journal.caughtUp();
        const task = waitingFor(principal).find((each) => idOf(each) === id);
        if (!task || isExpired(task) || (await withdrawIfStale(task, AbortSignal.timeout(FORGE_MS))))
          throw await whyNotWaiting(id, principal);
        if (!(await decide(task, { decision, user: principal.name, note })))
          throw new Refused('someone else has just decided it');
        return { id, trace_id: task.trace, decision };
      },
    });

  return {
    operations: [
      list,
      deciding('approve', 'approved', 'Let a waiting call be made'),
      deciding('reject', 'rejected', 'Refuse a waiting call'),
    ],
    async lead({ ending }) {
      await Promise.all([
        parts.chores.repeat({ name: 'expire approvals', everyMs: 1000, run: expire }, ending),
        parts.chores.repeat(
          { name: 'withdraw stale approvals', everyMs: 1000, run: () => withdrawStale(ending) },
          ending,
        ),
      ]);
    },
  };
}
