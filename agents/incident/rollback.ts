import { shortCommit } from '../../text/wording.ts';
import { type Analysis, versionOf } from './analysis.ts';
import { type Deployment, isSameRelease } from './changes.ts';
import type { Precedent } from './precedents.ts';
import type { RankedChange } from './rank.ts';
import { MIGRATION, runtimePaths } from './signals.ts';
import { duration, MINUTE, minuteOf } from './time.ts';

/** A release that ran for less has not shown that it is healthy. */
const PROVEN_AFTER = 15 * MINUTE;
/** A recovery later than this after a deployment is not its doing. */
const TAKES_EFFECT = 15 * MINUTE;

function* earlier(deployment: Deployment): Generator<Deployment & { until: number }> {
  for (let next = deployment; next.previous; next = next.previous)
    yield { ...next.previous, until: next.time };
}

/** The newest earlier release during which no alert on the service began and stayed, or was blamed on a change. */
function healthyBefore(suspect: Deployment, alerts: Precedent[]) {
  const others = [...earlier(suspect)].filter((each) => !isSameRelease(each, suspect));
  const hadTrouble = ({ time, until }: (typeof others)[number]) =>
    alerts.some(
      ({ firedAt, resolvedAt = until, verdict }) =>
        firedAt >= time &&
        firedAt < until &&
        verdict !== 'no_change' &&
        (resolvedAt >= until || verdict === 'likely_change'),
    );
  const sound = others.filter(
    (each) => !others.some((run) => isSameRelease(run, each) && hadTrouble(run)) && !hadTrouble(each),
  );
  const target = sound.find(({ time, until }) => until - time >= PROVEN_AFTER) ?? sound[0];
  const passed = others[0] === target ? undefined : others[0];
  return {
    target,
    passed:
      passed &&
      `${versionOf(passed)} ${sound.includes(passed) ? 'ran too briefly to count as healthy' : 'had alerts of its own'}`,
  };
}

/** The deployments that came after the suspect or, with none, after the trouble began. Oldest first. */
function answersTo({ suspect, releases, origin, incident }: Analysis): Deployment[] {
  const after = Math.max(suspect?.change.time ?? 0, origin.onset?.at ?? incident.firedAt);
  return releases.deployments
    .filter(({ time }) => time > after && time <= (incident.resolvedAt ?? time))
    .reverse();
}

const isRollback = (deployment: Deployment) =>
  [...earlier(deployment)].slice(1).some((each) => isSameRelease(each, deployment));

/** What to do about a likely change. */
export function wayBack(analysis: Analysis, { change }: RankedChange): string {
  const { deployment, commits } = change;
  if (!deployment)
    return `To undo it: \`git revert ${shortCommit(analysis.suspect?.commits[0]?.commit.commit ?? '')}\`.`;
  const done = answersTo(analysis).find(isRollback);
  if (done)
    return `It was undone at ${minuteOf(done.time)} UTC, by deploying ${versionOf(done)}, and the alert still fires.`;
  if (deployment.withheld)
    return `Ask the project ${deployment.project} to roll back ${deployment.service}: its releases are not shown here.`;

  const { target, passed } = healthyBefore(deployment, analysis.earlierAlerts);
  const migration = commits.flatMap(runtimePaths).some((path) => MIGRATION.test(path))
    ? ' Its migration may need undoing separately.'
    : '';
  if (!target || !(target.version ?? target.commit))
    return `No earlier release is known to be healthy${passed ? `: ${passed}` : ''}.${migration}`;
  const commit = target.version && target.commit ? ` (\`${shortCommit(target.commit)}\`)` : '';
  return `To undo it, roll back to ${versionOf(target)}${commit}.${passed ? ` The later ${passed}.` : ''}${migration}`;
}

/** When the metric came back at least four fifths of its way, to stay. */
export function recoveryOf({ metric, incident }: Analysis): number | undefined {
  const { before, after = 0 } = metric?.onset ?? {};
  if (!metric || before === undefined || incident.resolvedAt === undefined) return undefined;
  const until = incident.resolvedAt;
  const last = metric.points.findLastIndex(
    ([time, value]) => time <= until && (value - before) / (after - before) > 0.2,
  );
  const [time, value = after] = metric.points[last + 1] ?? [];
  return (value - before) / (after - before) <= 0.2 ? time : undefined;
}

/** For a resolved alert: whether what was deployed meanwhile helped. */
export function outcomeOf(analysis: Analysis): string | undefined {
  const { incident, releases } = analysis;
  if (incident.resolvedAt === undefined || !releases.knowsDeployments) return undefined;
  const recovery = recoveryOf(analysis);
  const [ended, what] = recovery
    ? [recovery, 'the metric was back to normal']
    : [incident.resolvedAt, 'the alert was resolved'];
  const answers = answersTo(analysis);
  const answer = answers.findLast(({ time }) => time <= ended + MINUTE) ?? answers[0];
  if (!answer) return 'It ended with no further deployment.';

  const name = `The ${isRollback(answer) ? 'rollback to' : 'deployment of'} ${versionOf(answer)} at ${minuteOf(answer.time)} UTC`;
  const delay = ended - answer.time;
  if (delay < -MINUTE) return `${name} was not what helped: ${what} ${duration(-delay)} before it.`;
  if (delay > TAKES_EFFECT) return `${name} did not seem to help: ${what} only ${duration(delay)} later.`;
  return `${name} seems to have helped: ${what} ${duration(delay)} later.`;
}
