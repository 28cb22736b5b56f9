import type { Logger } from 'pino';
import { isAskedFor } from '../../../schemas/asked-for.ts';
import type { Project } from '../../../schemas/config/project.ts';
import type { ReviewCodeEvent } from '../../../schemas/events.ts';
import { isSameCommit } from '../../../text/wording.ts';
import { newestFirst } from '../../policy/order/newer.ts';
import { eventOf } from '../../policy/order/series.ts';
import type { Setup } from '../../policy/setup.ts';
import type { Index } from '../../store/index/index.ts';
import { refOf } from '../../store/index/refs.ts';
import type { IndexedTrace } from '../../store/index/traces.ts';
import { actionRecord } from '../../store/journal/actions.ts';
import type { Journal } from '../../store/journal/journal.ts';
import type { Keyring } from '../../store/keys/keyring.ts';
import type { Agents } from '../agents/agents.ts';
import { type Acceptance, accept } from './accept.ts';

interface Parts {
  setup: Setup;
  log: Logger;
  keyring: Keyring;
  index: Index;
  journal: Journal;
  agents: Agents;
}

const MOST_TRACES = 20;

type Ref = ['pull_request', number] | ['commit', string];

/** The traces of a project's latest reviews that have all of these references. */
export const reviewTraces = (
  { setup, keyring, index }: Pick<Parts, 'setup' | 'keyring' | 'index'>,
  project: string,
  refs: Ref[],
): IndexedTrace[] =>
  index.traces.find({
    projects: setup.names.allOf('projects', project),
    type: 'review_code',
    refs: refs.map(([kind, value]) => refOf(keyring, kind, value)),
    limit: MOST_TRACES,
  });

/** The latest review events of a pull request or a commit, newest first. */
export async function reviewsOf(parts: Parts, project: Project, ...ref: Ref): Promise<ReviewCodeEvent[]> {
  await parts.journal.caughtUp();
  const traces = reviewTraces(parts, project.name, [ref]);
  const placed = await Promise.all(
    traces.map(async ({ trace, sequence }) => {
      const event = await eventOf(parts, trace);
      if (event?.type !== 'review_code' || isAskedFor(event)) return [];
      return { event, order: event.series?.order ?? 0, arrival: sequence };
    }),
  );
  return placed
    .flat()
    .sort(newestFirst)
    .map(({ event }) => event);
}

/**
 * Repeats a review's event because of the trace `cause`, once however often it is asked. The copy stands in the same
 * series, so its report takes the place of the earlier one, in the comment and in the status.
 */
export async function reviewAgain(
  parts: Parts,
  project: Project,
  event: ReviewCodeEvent,
  cause: string,
): Promise<Acceptance> {
  const acceptance = await accept(parts, {
    connection: event.source.connection && parts.setup.connectionName(event.source.connection),
    identity: ['again', cause, String(event.refs.pull_request?.number)],
    event: { ...event, timestamp: undefined },
    project,
    origin: actionRecord(
      { name: 'signalbox' },
      `repeat, because of trace ${cause}, the review in`,
      event.trace_id,
    ),
  });
  // So that whoever is told of the cause can find the review too.
  await parts.journal.caughtUp();
  return acceptance;
}

/** For each pull request whose head is the commit. One that the hub hears of later finds the results by itself. */
export async function reviewWithResults(
  parts: Parts,
  project: Project,
  commit: string,
  upload: string,
): Promise<void> {
  const reviews = await reviewsOf(parts, project, 'commit', commit);
  for (const number of new Set(reviews.flatMap(({ refs }) => refs.pull_request?.number ?? []))) {
    const [newest] = await reviewsOf(parts, project, 'pull_request', number);
    if (newest && isSameCommit(newest.refs.commit, commit)) await reviewAgain(parts, project, newest, upload);
  }
}
