import type { Address } from '../../schemas/address.ts';
import { ORIGIN } from '../../schemas/config/route.ts';
import type { Event } from '../../schemas/events.ts';
import type { Destination, MatchedRoute } from '../../schemas/records.ts';
import { traitsOf } from '../basics/event-types.ts';
import type { Task } from '../store/format/label.ts';
import type { Setup } from './setup.ts';

/** A destination, or why there is none. */
type Choice = Destination | string;

/** The thread that the event itself belongs to. */
function ownThread(setup: Setup, event: Event): Choice {
  const { pull_request, issue, build } = event.refs;
  const source = setup.connectionName(event.source.connection ?? '');
  if (pull_request) {
    const repo = setup.project(event.project)?.repo;
    const isFromForge = setup.connections.get(source)?.comments?.pull_request !== undefined;
    const [connection, repository] = isFromForge
      ? [source, event.refs.repository]
      : [repo?.forge, repo?.name];
    if (connection && repository) {
      if (!pull_request.head_commit)
        return `the forge did not confirm that the commit belongs to pull request ${pull_request.number}`;
      return { connection, address: { kind: 'pull_request', repository, number: pull_request.number } };
    }
    if (!build) return "the event's project has no repo.forge and repo.name";
  }
  if (traitsOf(event).ownIssue && issue)
    return { connection: source, address: { kind: 'issue', key: issue.key } };
  if (build) return { connection: source, address: { kind: 'build', build } };
  return 'the event names no pull request, issue or build';
}

function choose(setup: Setup, event: Event, target: string): Choice[] {
  const topic: Address = { kind: 'topic', key: event.series?.key ?? event.trace_id };
  const { group, restrictedIssue } = traitsOf(event);
  if (group && target === ORIGIN) {
    const connections = setup.project(event.project)?.incidentsTo ?? [];
    if (connections.length > 0) return connections.map((connection) => ({ connection, address: topic }));
    return [
      event.project
        ? `the project ${event.project} has no incidentsTo`
        : 'the alert matches no project, so it has no incidentsTo',
    ];
  }

  const own = ownThread(setup, event);
  if (target === ORIGIN || (typeof own !== 'string' && own.connection === target)) return [own];
  if (restrictedIssue)
    return [`${restrictedIssue} has a security level, so nothing about it goes to "${target}"`];
  return [{ connection: target, address: topic }];
}

export function destinationsOf(setup: Setup, event: Event, route: MatchedRoute) {
  const destinations = new Map<string, Destination>();
  const undeliverable: string[] = [];
  for (const choice of route.reply.flatMap((target) => choose(setup, event, setup.connectionName(target)))) {
    if (typeof choice === 'string') {
      undeliverable.push(choice);
      continue;
    }
    const connection = setup.connections.get(choice.connection);
    if (connection?.outlet || connection?.comments?.[choice.address.kind])
      destinations.set(choice.connection, choice);
    else
      undeliverable.push(
        `the connection "${choice.connection}" cannot post this; it may lack its url or token`,
      );
  }
  return { destinations: [...destinations.values()], undeliverable };
}

export const openReply = (route: string, connection: string): Task => ({
  name: `reply:${route}:${connection}`,
  queue: 'replies',
  step: 0,
  state: 'pending',
  route,
  target: connection,
  since: Date.now(),
});
