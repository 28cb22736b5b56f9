import { statusOf } from '../../schemas/events.ts';
import type { Core } from '../core.ts';
import type { PlacedTask } from '../index/tasks.ts';
import type { Task } from '../journal/label.ts';
import { isHeld } from '../limits/holding.ts';
import type { RunRecord } from '../runs/run-record.ts';
import { destinationsOf, openReply } from './destinations.ts';
import type { Parcel } from './parcel.ts';

/** A storm's reply waits for more alerts to gather, and the longer the larger the storm is. */
const GATHERING = { leastMs: 5000, mostMs: 60_000, msForEach: 250 };

function openStormReply(
  { index }: Pick<Core, 'index'>,
  route: string,
  connection: string,
  storm: string,
): Task {
  const { leastMs, mostMs, msForEach } = GATHERING;
  const size = index.tasks.countOf(storm, mostMs / msForEach);
  const reply = openReply(route, connection);
  return {
    ...reply,
    name: `storm:${route}:${connection}:${storm}`,
    storm,
    series: storm,
    order: reply.since,
    due: reply.since + Math.max(leastMs, size * msForEach),
  };
}

function join(core: Core, route: string, connection: string, scope: string[]): Task {
  const storm = core.keyring.hash(...scope, core.site.names.idOf('connections', connection));
  return openStormReply(core, route, connection, storm);
}

/** The replies that will name an alert which a limit keeps from its agent. `scope` tells one storm from another. */
export const joinStorm = (core: Core, { original, route }: RunRecord, scope: string[]): Task[] =>
  destinationsOf(core.site, original, route).destinations.map(({ connection }) =>
    join(core, route.id, connection, scope),
  );

/** The reply that will name an alert whose own ticket must wait. Those that wait for one time make one storm. */
export function joinWaiting(core: Core, { task, run: { event } }: Parcel, until: number): Task[] {
  if (task.storm || isHeld(task) || statusOf(event) !== 'firing') return [];
  const { names } = core.site;
  const scope = [
    'waiting',
    names.idOf('routes', task.route),
    names.idOf('projects', event.project),
    String(until),
  ];
  return [join(core, task.route, task.target, scope)];
}

/** The replies that bring the storms which name a group up to date with it. `runs` are the group's latest, newest first. */
export function followStorms(core: Pick<Core, 'index'>, runs: PlacedTask[]): Task[] {
  const { traces, tasks } = core.index;
  const replies = new Map<string, Task>();
  for (const { trace } of runs) {
    if (traces.get(trace)?.status !== 'firing') break;
    for (const { storm, route, target } of tasks.ofTrace(trace))
      if (storm && !replies.has(storm)) replies.set(storm, openStormReply(core, route, target, storm));
  }
  return [...replies.values()];
}
