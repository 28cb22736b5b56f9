/** Scores the blaming of a release by what its rollback did. `evidence.ts` gathers what these plain functions need. */

import { stringify } from 'safe-stable-stringify';
import { environmentIn, isDeployedTo } from '../../../schemas/environment.ts';
import type { Alert, DeploymentEvent, IncidentEvent } from '../../../schemas/events.ts';
import { RECOVERY } from '../../../schemas/grades.ts';
import type { Report } from '../../../schemas/report.ts';
import { isSameCommit } from '../../../text/wording.ts';
import type { Judgement, Reported } from './later.ts';

const MINUTE = 60_000;
/** An alert that ends sooner after a rollback was ending already, and one that ends later may have by itself. */
const TAKES_EFFECT = { from: MINUTE, to: 15 * MINUTE };
/** An alert that is back within this time was flapping. */
const STAYS_AWAY = 30 * MINUTE;
/** An alert that outlasts a rollback by this, and by the window of its query, was not ended by it. */
const OUTLASTS = 60 * MINUTE;
const UNITS: Record<string, number> = {
  s: 1000,
  m: MINUTE,
  h: 60 * MINUTE,
  d: 1440 * MINUTE,
  w: 10_080 * MINUTE,
};

export interface BlamedAlert {
  event: IncidentEvent;
  report: Report;
  /** Of the blamed service's project, in any order. */
  deployments: DeploymentEvent[];
  /** Notifications that came after this one. */
  later: Reported<IncidentEvent>[];
  /** `later` has all that came until then. */
  heardUntil: number;
}

interface Rollback {
  time: number;
  /** When the next deployment came. */
  until: number;
  /** It undid the blamed release and no other. */
  isExact: boolean;
}

const timeOf = ({ timestamp }: { timestamp: string }) => Date.parse(timestamp);

const isSameRelease = (a: DeploymentEvent, b: DeploymentEvent) =>
  a.version && b.version ? a.version === b.version : isSameCommit(a.refs.commit, b.refs.commit);

/** The next release after the blamed one, if it is one from before that. */
function rollbackOf(
  { report: { cause, suspects }, deployments }: BlamedAlert,
  alert: Alert,
): Rollback | undefined {
  const blamed = deployments.find(
    (each) =>
      isDeployedTo(each, environmentIn(alert.labels)) &&
      (cause
        ? timeOf(each) === Date.parse(cause.since) && (each.refs.service ?? cause.service) === cause.service
        : isSameCommit(each.refs.commit, suspects[0]?.commit)),
  );
  if (!blamed) return undefined;
  const line = deployments
    .filter(
      ({ environment, refs }) => environment === blamed.environment && refs.service === blamed.refs.service,
    )
    .sort((a, b) => timeOf(a) - timeOf(b));
  const isOther = (each: DeploymentEvent) => !isSameRelease(each, blamed);
  const earlier = line.slice(0, line.indexOf(blamed)).filter(isOther);
  const next = line.slice(line.indexOf(blamed)).find(isOther);
  if (!next || !earlier.some((each) => isSameRelease(each, next))) return undefined;

  const following = line.slice(line.indexOf(next)).find((each) => !isSameRelease(each, next));
  return {
    time: timeOf(next),
    until: following ? timeOf(following) : Number.POSITIVE_INFINITY,
    isExact: isSameRelease(earlier.at(-1) ?? blamed, next),
  };
}

/** How far back the alert's query looks at most, and so how long it lags behind a recovery. */
const windowOf = ({ expression = '' }: Alert): number =>
  [...expression.matchAll(/\[((?:\d{1,9}[smhdw]){1,5})[\]:]/g)]
    .map(([, span = '']) => [...span.matchAll(/(\d+)(\w)/g)])
    .map((parts) => parts.reduce((sum, [, count, unit = '']) => sum + Number(count) * (UNITS[unit] ?? 0), 0))
    .reduce((longest, each) => Math.max(longest, each), 0);

const recoveryIn = ({ reports }: Reported): number | undefined =>
  reports
    .flatMap(({ report }) => report.evidence.flatMap(({ marks = [] }) => marks))
    .find(({ label }) => label === RECOVERY)?.time;

/** What a later notification says of one alert. */
interface Update {
  notification: Reported;
  isOver: boolean;
  began: number;
  firedUntil: number;
}

/** By the alert's labels, since a notification can hold thousands. */
function updatesIn(later: BlamedAlert['later']): Map<string, Update[]> {
  const updates = new Map<string, Update[]>();
  for (const notification of later)
    for (const { labels, status, starts_at = '', ends_at = '' } of notification.event.alerts) {
      const isOver = status === 'resolved';
      const firedUntil = isOver ? Date.parse(ends_at) : timeOf(notification.event);
      const update = { notification, isOver, began: Date.parse(starts_at), firedUntil };
      const key = stringify(labels);
      if (!updates.get(key)?.push(update)) updates.set(key, [update]);
    }
  return updates;
}

function scoreOne(blamed: BlamedAlert, alert: Alert, heard: Update[] = []): Judgement | undefined {
  const rollback = rollbackOf(blamed, alert);
  const began = Date.parse(alert.starts_at ?? '');
  if (!rollback || !(began < rollback.time)) return undefined;

  const own = heard.filter((each) => each.began === began);

  const deadline = rollback.time + OUTLASTS + windowOf(alert);
  const lasting = deadline <= rollback.until && own.find(({ firedUntil }) => firedUntil > deadline);
  if (lasting) {
    const why = 'The blamed release was rolled back, and the alert still fired more than an hour later.';
    return { grade: 'wrong', why, evidence: lasting.notification.event.trace_id };
  }

  const end = own.find(({ isOver }) => isOver);
  if (!end || !rollback.isExact) return undefined;
  const { firedUntil: ended, notification } = end;
  const delay = ended - rollback.time;
  const isPrompt = delay >= TAKES_EFFECT.from && delay <= TAKES_EFFECT.to && ended < rollback.until;
  const hadRecovered = (recoveryIn(notification) ?? Number.POSITIVE_INFINITY) * 1000 < rollback.time - MINUTE;
  const quietUntil = ended + STAYS_AWAY;
  const staysAway =
    blamed.heardUntil >= quietUntil && !heard.some((each) => each.began > began && each.began < quietUntil);
  if (!isPrompt || hadRecovered || !staysAway) return undefined;
  const why = 'The alert ended within 15 minutes of rolling back the blamed release, and stayed away.';
  return { grade: 'right', why, evidence: notification.event.trace_id };
}

/** A notification's alerts must all tell the same story. */
export function byRollback(blamed: BlamedAlert): Judgement | undefined {
  const [alert, ...others] = blamed.event.alerts.filter(({ status }) => status === 'firing');
  const updates = updatesIn(blamed.later);
  const scoreOf = (each: Alert) => scoreOne(blamed, each, updates.get(stringify(each.labels)));
  const judgement = alert && scoreOf(alert);
  return judgement && others.every((each) => scoreOf(each)?.grade === judgement.grade)
    ? judgement
    : undefined;
}
