import type { TraceSummary } from '../../../schemas/api/traces.ts';
import { NotFound, Refused, Unavailable } from '../../../schemas/errors.ts';
import { type Principal, sees, seesEverything } from '../../policy/access/principal.ts';
import { describableTo } from '../../policy/access/withheld.ts';
import type { Index } from '../../store/index/index.ts';
import type { IndexedTrace } from '../../store/index/traces.ts';
import type { Journal } from '../../store/journal/journal.ts';
import { titleOf } from './view.ts';

interface Parts {
  index: Index;
  journal: Journal;
}

/** A trace outside the principal's projects looks like one that does not exist. */
export async function findTrace(
  { index, journal }: Parts,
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
  { index }: Pick<Parts, 'index'>,
  principal: Principal,
  asked?: string,
): (string | null)[] | undefined {
  if (!asked && seesEverything(principal)) return undefined;
  return (asked ? [asked] : index.traces.projects()).filter((project) => sees(principal, project));
}

async function readTitle(
  { journal }: Pick<Parts, 'journal'>,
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
  parts: Parts,
  trace: IndexedTrace,
  principal: Principal,
): Promise<TraceSummary> {
  const { index, journal } = parts;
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
    title: outcome === 'erased' ? '(erased)' : await readTitle(parts, trace, principal),
  };
}
