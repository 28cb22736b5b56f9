import { isDeployedTo } from '../../schemas/environment.ts';
import type { Deployed } from '../../schemas/tools/production.ts';
import type { Commit } from '../../schemas/tools/repository.ts';
import type { Ask } from './ask.ts';
import type { Incident } from './incident.ts';
import { rolloutsOf } from './survey/rollouts.ts';
import type { Survey } from './survey/survey.ts';
import { DAY, iso, MINUTE } from './time.ts';

export interface Deployment extends Omit<Deployed, 'time'> {
  time: number;
  /** The one that it replaced. */
  previous?: Deployment;
}

/** A deployment with the commits that it brought or, where deployments are not reported, one commit. */
export interface Change {
  time: number;
  deployment?: Deployment;
  commits: Commit[];
}

export interface Changes {
  /** Newest first, including those after the alert. */
  deployments: Deployment[];
  candidates: Change[];
  /** Whether deployments of the service are reported to the hub, or show in Prometheus. */
  knowsDeployments: boolean;
  knowsCommits: boolean;
}

export const LOOKBACK = 3 * DAY;
const MOST_DEPLOYMENTS = 4;
const MOST_COMMITS = 40;
/** A rollout this close to a reported deployment is that deployment. */
const SAME_ROLLOUT = 15 * MINUTE;

export const isSameRelease = (a: Deployment, b: Deployment): boolean =>
  a.version && b.version ? a.version === b.version : a.commit !== undefined && a.commit === b.commit;

export interface Question {
  incident: Incident;
  service?: string;
  survey?: Survey;
  /** A change after this time cannot be the cause. */
  until: number;
  /** The service is built from the alert's own project. */
  isHome: boolean;
}

async function readDeployments(
  { incident, service, survey, isHome }: Question,
  ask: Ask,
): Promise<Deployment[]> {
  const [named, all] = await Promise.all([
    service === undefined ? undefined : ask('deployments', { service }),
    isHome ? ask('deployments', {}) : undefined,
  ]);
  // A deployment that names no service is of the whole project.
  const unnamed = (all?.deployments ?? []).filter(
    (each) => service === undefined || each.service === undefined,
  );
  const reported = [...(named?.deployments ?? []), ...unnamed]
    .filter((each) => isDeployedTo(each, incident.environment))
    .map((each): Deployment => ({ ...each, time: Date.parse(each.time) }));

  const place = { service, environment: incident.environment ?? 'production', production: true };
  const rolledOut = (survey && service ? rolloutsOf(survey, service) : [])
    .map(
      ({ time, version, previous }): Deployment => ({
        ...place,
        time: Date.parse(time),
        version,
        previous: previous ? { ...place, time: 0, version: previous } : undefined,
      }),
    )
    .filter(({ time }) => !reported.some((each) => Math.abs(each.time - time) < SAME_ROLLOUT));

  const oldestFirst = [...reported, ...rolledOut].sort((a, b) => a.time - b.time);
  for (const [index, each] of oldestFirst.entries())
    each.previous ??= oldestFirst
      .slice(0, index)
      .findLast((older) => older.service === each.service && older.environment === each.environment);
  return oldestFirst.reverse();
}

async function withCommits(deployment: Deployment, ask: Ask): Promise<Change> {
  const { trace_id, commit, previous, time } = deployment;
  const release =
    trace_id && commit
      ? await ask('release', { deployment: trace_id, previous: previous?.trace_id, limit: MOST_COMMITS })
      : undefined;
  return { time, deployment, commits: release?.commits ?? [] };
}

/** What changed in a service in the days up to `until`. */
export async function readChanges(question: Question, ask: Ask): Promise<Changes> {
  const { until, isHome } = question;
  const since = until - LOOKBACK;
  const deployments = await readDeployments(question, ask);
  const knowsDeployments = deployments.some(({ time }) => time <= until);

  const recent = deployments.filter(({ time }) => time >= since && time <= until).slice(0, MOST_DEPLOYMENTS);
  const deployed = await Promise.all(recent.map((deployment) => withCommits(deployment, ask)));
  const log =
    knowsDeployments || !isHome
      ? undefined
      : await ask('git_log', { since: iso(since), until: iso(until), limit: MOST_COMMITS });
  const committed = (log?.commits ?? []).map((commit) => ({
    time: Date.parse(commit.time),
    commits: [commit],
  }));

  const candidates: Change[] = [...deployed, ...committed];
  const knowsCommits = log !== undefined || candidates.some(({ commits }) => commits.length > 0);
  return { deployments, candidates, knowsDeployments, knowsCommits };
}
