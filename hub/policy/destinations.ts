import type { Address } from '../../schemas/address.ts';
import { isAskedFor } from '../../schemas/asked-for.ts';
import { ORIGIN } from '../../schemas/config/route.ts';
import type { Event } from '../../schemas/events.ts';
import type { Destination, MatchedRoute } from '../../schemas/records.ts';
import type { Report } from '../../schemas/report.ts';
import { isSameCommit } from '../../text/wording.ts';
import { traitsOf } from '../basics/event-types.ts';
import type { Task } from '../store/format/label.ts';
import type { Setup } from './setup.ts';

/** A destination, or why there is none. */
type Choice = Destination | string;

const unconfirmed = ({ number }: { number: number }) =>
  `the forge did not confirm that the commit belongs to pull request ${number}`;
const cannotPost = (connection: string) =>
  `the connection "${connection}" cannot post this; it may lack its url or token`;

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
      if (!pull_request.head_commit) return unconfirmed(pull_request);
      return { connection, address: { kind: 'pull_request', repository, number: pull_request.number } };
    }
    if (!build) return "the event's project has no repo.forge and repo.name";
  }
  if (traitsOf(event).ownIssue && issue)
    return { connection: source, address: { kind: 'issue', key: issue.key } };
  if (build) return { connection: source, address: { kind: 'build', build } };
  return 'the event names no pull request, issue or build';
}

/** The event's build, which takes a reply that cannot go to its pull request. */
export function buildInstead(setup: Setup, { refs, source }: Event): Destination | undefined {
  const connection = setup.connectionName(source.connection ?? '');
  if (!refs.pull_request || !refs.build || !setup.connections.get(connection)?.comments?.build)
    return undefined;
  return { connection, address: { kind: 'build', build: refs.build } };
}

/** A forge's own CI has nowhere to comment on a branch's build. That is no fault to report. */
function hasNoPlace({ connections }: Setup, own: Choice): boolean {
  if (typeof own === 'string' || own.address.kind !== 'build') return false;
  const comments = connections.get(own.connection)?.comments;
  return comments?.pull_request !== undefined && comments.build === undefined;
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
  if (target === ORIGIN && hasNoPlace(setup, own)) return [];
  if (target === ORIGIN || (typeof own !== 'string' && own.connection === target)) return [own];
  if (restrictedIssue)
    return [`${restrictedIssue} has a security level, so nothing about it goes to "${target}"`];
  return [{ connection: target, address: topic }];
}

/** Where a report's status goes. Only a project with a gate has statuses, and a copy of an event sets none. */
function commitOf(setup: Setup, event: Event): Choice | undefined {
  const { repo, gate } = setup.project(event.project) ?? {};
  if (!gate || !repo?.forge || !repo.name || isAskedFor(event)) return undefined;
  const { commit, pull_request } = event.refs;
  if (!commit) return 'the event names no commit to set a status on';
  if (pull_request && !pull_request.head_commit) return unconfirmed(pull_request);
  if (!setup.connections.get(repo.forge)?.statuses) return cannotPost(repo.forge);
  const head = pull_request?.head_commit;
  const inFull = head && isSameCommit(head, commit) ? head : commit;
  return { connection: repo.forge, address: { kind: 'commit', repository: repo.name, commit: inFull } };
}

export function destinationsOf(setup: Setup, event: Event, route: MatchedRoute, report?: Report) {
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
    else undeliverable.push(cannotPost(choice.connection));
  }
  const reachesPullRequest = [...destinations.values()].some(
    ({ address }) => address.kind === 'pull_request',
  );
  const build = route.reply.includes(ORIGIN) && !reachesPullRequest ? buildInstead(setup, event) : undefined;
  if (build) destinations.set(build.connection, build);
  const commit = report?.status && commitOf(setup, event);
  if (typeof commit === 'string') undeliverable.push(commit);
  return {
    destinations: [...destinations.values(), ...(typeof commit === 'object' ? [commit] : [])],
    undeliverable,
  };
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

const STATUS = 'status:';

/** A forge may get both a comment and a status of one report, and neither waits for the other. */
export const openDelivery = (route: string, { connection, address }: Destination): Task => ({
  ...openReply(route, connection),
  ...(address.kind === 'commit' && { name: STATUS + route }),
});

export const isDeliveredBy =
  ({ name, target }: Task) =>
  ({ connection, address }: Destination): boolean =>
    connection === target && (address.kind === 'commit') === name.startsWith(STATUS);
