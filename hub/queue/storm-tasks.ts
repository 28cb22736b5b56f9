import { statusOf } from '../../schemas/events.ts';
import { destinationsOf, openReply } from '../policy/destinations.ts';
import type { Setup } from '../policy/setup.ts';
import type { Task } from '../store/format/label.ts';
import type { Index } from '../store/index/index.ts';
import type { PlacedTask, TraceTask } from '../store/index/tasks.ts';
import type { RunRecord } from '../store/journal/run-record.ts';
import type { Keyring } from '../store/keys/keyring.ts';
import { isHeld } from './holding.ts';

interface Parts {
  setup: Setup;
  keyring: Keyring;
  index: Index;
}

/** A storm's reply waits for more alerts to gather, and the longer the larger the storm is. */
const GATHERING = { leastMs: 5000, mostMs: 60_000, msForEach: 250 };

function openStormReply(
  { index }: Pick<Parts, 'index'>,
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

function join(parts: Parts, route: string, connection: string, scope: string[]): Task {
  const storm = parts.keyring.hash(...scope, parts.setup.names.idOf('connections', connection));
  return openStormReply(parts, route, connection, storm);
}

/** The replies that will name an alert which a limit keeps from its agent. `scope` tells one storm from another. */
export const joinStorm = (parts: Parts, { original, route }: RunRecord, scope: string[]): Task[] =>
  destinationsOf(parts.setup, original, route).destinations.map(({ connection }) =>
    join(parts, route.id, connection, scope),
  );

/** The reply that will name an alert whose own ticket must wait. Those that wait for one time make one storm. */
export function joinWaiting(
  parts: Parts,
  { task, run: { event } }: { task: TraceTask; run: RunRecord },
  until: number,
): Task[] {
  if (task.storm || isHeld(task) || statusOf(event) !== 'firing') return [];
  const { names } = parts.setup;
  const scope = [
    'waiting',
    names.idOf('routes', task.route),
    names.idOf('projects', event.project),
    String(until),
  ];
  return [join(parts, task.route, task.target, scope)];
}

/** The replies that bring the storms which name a group up to date with it. `runs` are the group's latest, newest first. */
export function followStorms(parts: Pick<Parts, 'index'>, runs: PlacedTask[]): Task[] {
  const { traces, tasks } = parts.index;
  const replies = new Map<string, Task>();
  for (const { trace } of runs) {
    if (traces.get(trace)?.status !== 'firing') break;
    for (const { storm, route, target } of tasks.ofTrace(trace))
      if (storm && !replies.has(storm)) replies.set(storm, openStormReply(parts, route, target, storm));
  }
  return [...replies.values()];
}
