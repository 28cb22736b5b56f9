import type { OpenWork, OutcomeCounts, Overview } from '../../../schemas/api/console.ts';
import type { Period } from '../../../schemas/api/pages.ts';
import { TRACE_TYPES } from '../../../schemas/api/traces.ts';
import { limitsOf } from '../../../schemas/config/limits.ts';
import { projectsFor } from '../../audit/traces/summary.ts';
import type { Agents } from '../../pipeline/agents/agents.ts';
import { type Principal, sees } from '../../policy/access/principal.ts';
import type { Spending } from '../../policy/limits/spending.ts';
import type { Setup } from '../../policy/setup.ts';
import type { Window } from '../../store/index/activity.ts';
import type { Index } from '../../store/index/index.ts';
import { slotsOf } from './slots.ts';

interface Parts {
  setup: Setup;
  index: Index;
  agents: Agents;
  spending: Spending;
}

interface Question {
  period: Period;
  zone: string;
  project?: string;
}

/** The index is read on the event loop, so one look may cover only so much. */
const MOST_COUNTED = 100_000;
const MOST_TIMED = 1000;

function replyTimes({ index }: Pick<Parts, 'index'>, window: Window): Overview['reply_ms'] {
  const times = index.activity.replyTimes(window, MOST_TIMED).sort((a, b) => a - b);
  const quantile = (share: number) => times[Math.ceil(share * times.length) - 1] ?? 0;
  return times.length > 0 ? { median: quantile(0.5), p95: quantile(0.95), replies: times.length } : undefined;
}

function activity(parts: Pick<Parts, 'index'>, { period, zone }: Question, projects: Window['projects']) {
  const { index } = parts;
  const { starts, stepMs, grainMs } = slotsOf(period, zone, Date.now());
  const start = Math.min(...starts);
  const beforePeriod = index.messages.lastBefore('events', start);
  const after = Math.max(beforePeriod, (index.messages.last('events')?.sequence ?? 0) - MOST_COUNTED);
  const [first] = after > beforePeriod ? index.traces.find({ after, oldestFirst: true, limit: 1 }) : [];

  index.traces.settleOutcomes();
  const slots = starts.map((time) => ({ time: new Date(time).toISOString(), counts: {} as OutcomeCounts }));
  for (const { slot: grain, outcome, count } of index.activity.counts({ after, projects }, start, grainMs)) {
    const slot = slots[starts.findLastIndex((time) => time <= start + grain * grainMs)];
    if (slot) slot.counts[outcome] = (slot.counts[outcome] ?? 0) + count;
  }
  return {
    step_ms: stepMs,
    slots,
    counted_since: first && new Date(first.time).toISOString(),
    reply_ms: replyTimes(parts, { after, projects }),
  };
}

export function openWork(
  { index }: Pick<Parts, 'index'>,
  isShown: (project: string | undefined) => boolean,
): OpenWork {
  const open = index.tasks.backlog().filter(({ first }) => isShown(first.project));
  const tasksIn = (state: string) =>
    open.reduce((sum, { first, count }) => sum + (first.state === state ? count : 0), 0);
  return { backlog: tasksIn('pending'), approvals: tasksIn('waiting'), dead_letters: tasksIn('dead') };
}

export async function overviewOf(parts: Parts, question: Question, principal: Principal): Promise<Overview> {
  const { index, setup, agents, spending } = parts;
  const asked = question.project;
  const projects = projectsFor(parts, principal, asked);
  const isShown = (project: string | undefined) => sees(principal, project) && (!asked || project === asked);

  const spent = await Promise.all(
    [...setup.config.projects.keys(), undefined].filter(isShown).map(async (project) => ({
      project,
      tokens: await spending.tokensToday(project),
      budget: limitsOf(setup.project(project)).modelTokensPerDay,
    })),
  );
  return {
    has_events: TRACE_TYPES.some(
      (type) => type !== 'action' && index.traces.find({ projects, type, limit: 1 }).length > 0,
    ),
    agents_down: agents.status().flatMap(({ name, down, grant }) => {
      const reason = grant?.refusal ?? down;
      return reason ? { name, reason } : [];
    }),
    ...activity(parts, question, projects),
    ...openWork(parts, isShown),
    spending: spent.filter(({ tokens }) => tokens > 0).sort((a, b) => b.tokens - a.tokens),
    hooks: Object.entries(setup.config.connections)
      .filter(
        ([name, { webhookSecret }]) => webhookSecret.length > 0 && setup.connections.get(name)?.receiver,
      )
      .map(([connection, { type }]) => ({ connection, type })),
  };
}
