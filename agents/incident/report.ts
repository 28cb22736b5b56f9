import { Report, type Suspect } from '../../schemas/report.ts';
import { type Analysis, nameOf } from './analysis.ts';
import { causeOf } from './cause.ts';
import { LOOKBACK } from './changes.ts';
import { evidenceOf } from './evidence.ts';
import { subjectOf } from './incident.ts';
import { isSuspect, type RankedChange } from './rank.ts';
import { outcomeOf, wayBack } from './rollback.ts';
import { duration } from './time.ts';

export function answerOf({ verdict, suspect, rival, origin, bystander }: Analysis): string {
  if (suspect) {
    const blame = `${verdict === 'likely_change' ? 'likely' : 'possibly'} caused by ${nameOf(suspect.change)}`;
    return rival ? `${rival.cause}, ${blame}` : blame;
  }
  if (rival?.cause) return origin === bystander ? `possibly because ${rival.cause}` : rival.cause;
  if (origin.trouble) return `the trouble began in ${origin.service}, a dependency`;
  return verdict === 'unknown' ? 'cause unknown' : 'no recent change explains it';
}

function advice(analysis: Analysis): string | undefined {
  const { incident, verdict, suspect, releases, origin } = analysis;
  if (incident.resolvedAt !== undefined) return outcomeOf(analysis);
  if (suspect)
    return verdict === 'likely_change'
      ? wayBack(analysis, suspect)
      : 'That may be chance: check it before you undo anything.';
  if (releases.candidates.length > 0 || !(releases.knowsDeployments || releases.knowsCommits))
    return undefined;
  const what = releases.knowsDeployments
    ? `deployed${origin.service ? ` to ${origin.service}` : ''}`
    : 'committed';
  return `Nothing was ${what} in the ${duration(LOOKBACK)} before.`;
}

const ownerLines = ({ owners }: Analysis): string[] =>
  owners.flatMap(({ service, names }) => {
    const list = names
      .slice(0, 5)
      .map((owner) => `\`${owner}\``)
      .join(', ');
    return list ? `Owners${service && owners.length > 1 ? ` of ${service}` : ''}: ${list}.` : [];
  });

function bystanderLine({ bystander, incident }: Analysis): string | undefined {
  if (!bystander) return undefined;
  return `${bystander.service} is in trouble too (${bystander.trouble}), but nothing says whether ${incident.service ?? 'the alerting service'} depends on it.`;
}

function gapsOf({ incident, metric, releases, rivals, incomplete, origin }: Analysis): string | undefined {
  const gaps: string[] = [];
  if (!metric)
    gaps.push(
      incident.alert.expression
        ? 'the metric, which could not be read'
        : 'the metric, as the alert has no query',
    );
  if (!releases.knowsDeployments)
    gaps.push(
      `deployments${origin.trouble ? ` of ${origin.service}` : ''}, as none is reported to Signalbox`,
    );
  if (!releases.knowsCommits && (!releases.knowsDeployments || releases.candidates.length > 0))
    gaps.push('commits, as none could be read');
  const unseen = rivals.filter(({ state }) => state === 'not seen').map(({ name }) => name);
  if (unseen.length > 0)
    gaps.push(
      `metrics on ${unseen.join(', ').replace('dependency', 'dependencies').replace('one instance', 'instances').replace('node', 'nodes')}`,
    );
  if (incomplete.length > 0)
    gaps.push(`some series of ${incomplete.join(', ')}, which failed or were too many`);
  return gaps.length > 0 ? `Not seen: ${gaps.join('; ')}.` : undefined;
}

function suspectsOf(ranked: RankedChange[]): Suspect[] {
  const suspects = ranked.filter(isSuspect).flatMap(({ change, commits, timing }): Suspect[] => {
    const deployed = change.deployment?.commit;
    if (commits.length === 0) return deployed ? [{ commit: deployed, reasons: [timing] }] : [];
    return commits
      .filter(({ score }, index) => index === 0 || score >= 0)
      .map(({ commit, reasons }) => ({ commit: commit.commit, reasons: [timing, ...reasons] }));
  });
  return suspects
    .filter(({ commit }, index) => suspects.findIndex((each) => each.commit === commit) === index)
    .slice(0, 5);
}

export function reportOn(analysis: Analysis, { namesAlerts = true } = {}): Report {
  const { incident, verdict, suspect, releases } = analysis;
  const { firedAt, resolvedAt, summary } = incident;
  const ending = resolvedAt === undefined ? '' : `, resolved after ${duration(resolvedAt - firedAt)}`;
  const findings = [advice(analysis), ...ownerLines(analysis), bystanderLine(analysis), gapsOf(analysis)];
  return Report.parse({
    title: `${subjectOf(incident)}${ending}: ${answerOf(analysis)}`,
    verdict,
    all_clear: resolvedAt !== undefined,
    summary,
    findings: findings.flatMap((message) => (message ? { message } : [])),
    evidence: evidenceOf(analysis, namesAlerts),
    cause: causeOf(analysis),
    suspects: suspect ? suspectsOf(releases.ranked) : [],
  });
}
