import type { TraceSummary } from '../../schemas/api/traces.ts';
import { NotFound, Refused, Unavailable } from '../../schemas/errors.ts';
import { type Principal, sees, seesEverything } from '../access/principal.ts';
import type { Core } from '../core.ts';
import type { IndexedTrace } from '../index/traces.ts';
import { titleOf } from './view.ts';
import { describableTo } from './withheld.ts';

/** A trace outside the principal's projects looks like one that does not exist. */
export async function findTrace(
  { index, journal }: Core,
  id: string,
  principal: Principal,
): Promise<IndexedTrace> {
  // Its 202 may have come from another hub, or a moment ago.
  if (!index.traces.get(id)) await journal.caughtUp();
  const trace = index.traces.get(id);
  if (!trace || !sees(principal, trace.project)) throw new NotFound(`there is no trace ${id}`);
  return trace;
}

/** The `projects` of a filter that keeps to what the principal may see. */
export function projectsFor(
  { index }: Core,
  principal: Principal,
  asked?: string,
): (string | null)[] | undefined {
  if (!asked && seesEverything(principal)) return undefined;
  return (asked ? [asked] : index.traces.projects()).filter((project) => sees(principal, project));
}

async function readTitle(
  { journal }: Core,
  { trace, type }: IndexedTrace,
  principal: Principal,
): Promise<string> {
  try {
    const records = await journal.read(trace, [type === 'action' || type === 'command' ? 'action' : 'event']);
    return titleOf(records.map((record) => describableTo(principal, record)));
  } catch (error) {
    // One trace that is damaged, or whose key is out of reach, must not hide the others in a list.
    if (error instanceof Refused || error instanceof Unavailable) return `(${error.message})`;
    throw error;
  }
}

export async function summarize(
  core: Core,
  trace: IndexedTrace,
  principal: Principal,
): Promise<TraceSummary> {
  const { index, journal } = core;
  const outcome = index.traces.outcomeOf(trace.trace) ?? 'no_work';
  return {
    trace_id: trace.trace,
    cursor: trace.sequence,
    time: new Date(trace.time).toISOString(),
    type: trace.type,
    project: trace.project ?? undefined,
    outcome,
    sealed: index.messages
      .ofTrace(trace.trace)
      .every(({ role, stream, sequence }) => role === 'access' || sequence <= journal.sealed[stream]),
    title: outcome === 'erased' ? '(erased)' : await readTitle(core, trace, principal),
  };
}
