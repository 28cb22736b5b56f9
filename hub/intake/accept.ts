import type { Project } from '../../schemas/config/project.ts';
import { type DraftEvent, type Event, statusOf } from '../../schemas/events.ts';
import { type MatchedRoute, now, type TraceRecord } from '../../schemas/records.ts';
import { oneLine } from '../../schemas/text.ts';
import type { Core } from '../core.ts';
import { refsOf } from '../index/refs.ts';
import type { Task } from '../journal/label.ts';
import { latestRuns, seriesOf } from '../order/series.ts';
import { followStorms } from '../replies/storm-tasks.ts';
import type { Routing } from '../routing/routes.ts';
import { packEvent } from '../test-history/lists.ts';
import { sight } from './restatement.ts';

/** How much of an alert group's past is looked at. */
const NOTIFICATIONS_RECALLED = 20;

export interface Arrival {
  /** Left out for an event that a person asked for. */
  connection?: string;
  identity: string[];
  event: DraftEvent;
  project: Project | undefined;
  /** How it came: the webhook, or a person's action. */
  origin: TraceRecord;
  /** Instead of the routes that it matches. */
  routes?: MatchedRoute[];
}

export interface Acceptance {
  trace_id: string;
  duplicate: boolean;
}

const openRun = (core: Core, event: Event, route: MatchedRoute): Task => ({
  name: `run:${route.id}`,
  queue: 'runs',
  step: 0,
  state: 'pending',
  route: route.id,
  target: route.agent,
  since: Date.now(),
  ...seriesOf(core, event, route.id),
});

/** Routes an event and writes it to the journal. When this resolves, the event cannot be lost. */
export async function accept(core: Core, arrival: Arrival): Promise<Acceptance> {
  const { site, keyring, journal, agents, log } = core;
  const { connection, project } = arrival;
  const { type } = arrival.event;
  const redacted = site.redact(arrival.event);
  const draft = {
    ...redacted,
    source: { ...redacted.source, connection: connection ?? redacted.source.connection },
    project: project?.name,
  };
  const first = keyring.hash('trace', site.names.idOf('connections', connection), type, arrival.identity);
  const isAlert = type === 'incident_analysis';
  const earlier = type === 'test_result' ? [] : latestRuns(core, draft, isAlert ? NOTIFICATIONS_RECALLED : 1);
  const sighting = await sight(core, first, draft, earlier);
  if ('known' in sighting) return { trace_id: sighting.known, duplicate: true };

  const trace = sighting.fresh;
  const time = now();
  const { event, outcomes } = packEvent(core, {
    ...draft,
    trace_id: trace,
    title: oneLine(draft.title),
    timestamp: draft.timestamp ?? time,
    series: draft.series && { ...draft.series, order: sighting.order },
  });
  const routing: Routing = arrival.routes
    ? { routes: arrival.routes }
    : site.routes.match(event, agents.declarations());

  const { duplicate } = await journal.append({
    stream: 'events',
    trace,
    id: 'event',
    project: event.project,
    opens: { type: event.type, connection, status: statusOf(event) },
    refs: refsOf(keyring, event),
    tasks: [...routing.routes.map((route) => openRun(core, event, route)), ...followStorms(core, earlier)],
    records: [
      arrival.origin,
      { kind: 'event', time, event, outcomes },
      { kind: 'routing', time, ...routing },
    ],
  });
  if (!duplicate)
    log.info({ trace_id: trace, connection, type: event.type, project: event.project }, 'Accepted');
  return { trace_id: trace, duplicate };
}
