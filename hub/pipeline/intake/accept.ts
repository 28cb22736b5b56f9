import type { Logger } from 'pino';
import type { Project } from '../../../schemas/config/project.ts';
import { type DraftEvent, type Event, statusOf } from '../../../schemas/events.ts';
import { type MatchedRoute, now, type TraceRecord } from '../../../schemas/records.ts';
import { oneLine } from '../../../text/wording.ts';
import { traitsOf } from '../../basics/event-types.ts';
import { noticesFor } from '../../policy/notices.ts';
import { latestRuns, seriesOf } from '../../policy/order/series.ts';
import type { Routing } from '../../policy/routing/routes.ts';
import type { Setup } from '../../policy/setup.ts';
import { followStorms } from '../../queue/storm-tasks.ts';
import type { Task } from '../../store/format/label.ts';
import type { Index } from '../../store/index/index.ts';
import { refsOf } from '../../store/index/refs.ts';
import type { Journal } from '../../store/journal/journal.ts';
import type { Keyring } from '../../store/keys/keyring.ts';
import { packEvent } from '../../store/test-history/lists.ts';
import type { Agents } from '../agents/agents.ts';
import { identify } from './restatement.ts';

interface Parts {
  setup: Setup;
  log: Logger;
  keyring: Keyring;
  index: Index;
  journal: Journal;
  agents: Agents;
}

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
  /** Its runs take long, so their threads are told that they have started. */
  isAnnounced?: boolean;
}

export interface Acceptance {
  trace_id: string;
  duplicate: boolean;
}

const openRun = (parts: Pick<Parts, 'setup' | 'keyring'>, event: Event, route: MatchedRoute): Task => ({
  name: `run:${route.id}`,
  queue: 'runs',
  step: 0,
  state: 'pending',
  route: route.id,
  target: route.agent,
  since: Date.now(),
  ...seriesOf(parts, event, route.id),
});

/** Routes an event and writes it to the journal. When this resolves, the event cannot be lost. */
export async function accept(parts: Parts, arrival: Arrival): Promise<Acceptance> {
  const { setup, keyring, journal, agents, log } = parts;
  const { connection, project } = arrival;
  const { type } = arrival.event;
  const redacted = setup.redact(arrival.event);
  const draft = {
    ...redacted,
    source: { ...redacted.source, connection: connection ?? redacted.source.connection },
    project: project?.name,
  };
  const first = keyring.hash('trace', setup.names.idOf('connections', connection), type, arrival.identity);
  const { runsRecalled } = traitsOf(draft);
  const earlier = runsRecalled > 0 ? latestRuns(parts, draft, runsRecalled) : [];
  const identified = await identify(parts, first, draft, earlier);
  if ('known' in identified) return { trace_id: identified.known, duplicate: true };

  const trace = identified.fresh;
  const time = now();
  const { event, outcomes } = packEvent(parts, {
    ...draft,
    trace_id: trace,
    title: oneLine(draft.title),
    timestamp: draft.timestamp ?? time,
    series: draft.series && { ...draft.series, order: identified.order },
  });
  const routing: Routing = arrival.routes
    ? { routes: arrival.routes }
    : setup.routes.match(event, agents.declarations());

  const announced = arrival.isAnnounced ? routing.routes : [];
  const notices = announced.flatMap((route) => noticesFor(setup, { event, route }, 'start'));

  const { duplicate } = await journal.append({
    stream: 'events',
    trace,
    id: 'event',
    project: event.project,
    opens: { type: event.type, connection, status: statusOf(event) },
    refs: refsOf(keyring, event),
    tasks: [
      ...routing.routes.map((route) => openRun(parts, event, route)),
      ...notices,
      ...followStorms(parts, earlier),
    ],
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
