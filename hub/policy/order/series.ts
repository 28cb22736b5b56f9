import type { Declaration } from '../../../schemas/declaration.ts';
import { Refused } from '../../../schemas/errors.ts';
import type { DraftEvent, Event } from '../../../schemas/events.ts';
import { ofKind } from '../../../schemas/records.ts';
import { traitsOf } from '../../basics/event-types.ts';
import type { Task } from '../../store/format/label.ts';
import type { Index } from '../../store/index/index.ts';
import type { PlacedTask } from '../../store/index/tasks.ts';
import type { Journal } from '../../store/journal/journal.ts';
import type { Keyring } from '../../store/keys/keyring.ts';
import type { Setup } from '../setup.ts';
import { newestFirst, type Place } from './newer.ts';

interface Parts {
  setup: Setup;
  keyring: Keyring;
  index: Index;
  journal: Journal;
  agents: { declarations(): Declaration[] };
}

/** An event, which may not have its trace yet. */
export type Member = DraftEvent & Pick<Event, 'project'>;

/** Places a route's run among those that can supersede it. */
export function seriesOf(
  { keyring, setup: { names } }: Pick<Parts, 'setup' | 'keyring'>,
  event: Member,
  route: string,
): Pick<Task, 'series' | 'order' | 'part'> {
  const { series, source, project, type } = event;
  const { line } = traitsOf(event);
  if (!series || line === undefined) return {};
  const owners = [
    names.idOf('routes', route),
    names.idOf('connections', source.connection),
    names.idOf('projects', project),
  ];
  return {
    series: keyring.hash('series', ...owners, type, series.key, line),
    order: series.order,
    ...(series.part !== undefined && { part: true }),
  };
}

export const placeOf = ({ order = 0, arrival, part }: PlacedTask): Place => ({
  order,
  arrival,
  isPart: part,
});

/** The latest runs in an event's series, newest first. A route may take only some of a series, so all are asked. */
export function latestRuns(
  parts: Pick<Parts, 'setup' | 'keyring' | 'index' | 'agents'>,
  event: Member,
  mostOfEachRoute = 1,
): PlacedTask[] {
  return parts.setup.routes
    .idsFor(event.type, parts.agents.declarations())
    .flatMap((route) => seriesOf(parts, event, route).series ?? [])
    .flatMap((series) => parts.index.tasks.ofSeries(series, mostOfEachRoute))
    .sort((a, b) => newestFirst(placeOf(a), placeOf(b)));
}

/** As it was accepted. A trace that was erased or has expired has none. */
export async function eventOf(
  { journal }: Pick<Parts, 'journal'>,
  trace: string,
): Promise<Event | undefined> {
  try {
    return ofKind(await journal.read(trace, ['event']), 'event')[0]?.event;
  } catch (error) {
    if (error instanceof Refused) return undefined;
    throw error;
  }
}
