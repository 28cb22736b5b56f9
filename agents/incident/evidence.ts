import { RECOVERY } from '../../schemas/grades.ts';
import type { Evidence } from '../../schemas/report.ts';
import { counted, oneLine, shortCommit } from '../../text/wording.ts';
import { movementOf } from '../analysis/diagnose/shift.ts';
import { figure } from '../analysis/diagnose/statistics.ts';
import { type Analysis, nameOf, versionOf } from './analysis.ts';
import { explanationsOf } from './explanations.ts';
import type { Incident } from './incident.ts';
import type { Onset } from './onset.ts';
import { isSuspect, type RankedChange } from './rank.ts';
import { recoveryOf } from './rollback.ts';
import { sparkline } from './sparkline.ts';
import { duration, HOUR, minuteOf } from './time.ts';

const MOST_ROWS = 4;

type Moment = [time: number, what: string];

function momentsOf(analysis: Analysis): Moment[] {
  const { incident, metric, releases, suspect, origin } = analysis;
  const { firedAt, resolvedAt } = incident;
  const onset = metric?.onset;
  const from = (onset?.at ?? firedAt) - HOUR;
  const moments = releases.deployments
    .filter(
      (each) =>
        each !== suspect?.change.deployment && each.time >= from && each.time <= (resolvedAt ?? each.time),
    )
    .slice(0, MOST_ROWS)
    .map((each): Moment => [each.time, `Deployed ${versionOf(each)}`]);
  const recovery = recoveryOf(analysis);
  if (suspect) moments.push([suspect.change.time, `Suspect: ${nameOf(suspect.change)}`]);
  if (origin.onset && origin.onset !== onset)
    moments.push([origin.onset.at, `The trouble starts in ${origin.service}`]);
  if (onset) moments.push([onset.at, 'The metric starts to change']);
  moments.push([firedAt, 'The alert fires']);
  if (recovery) moments.push([recovery, RECOVERY]);
  if (resolvedAt) moments.push([resolvedAt, 'The alert is resolved']);
  return moments.sort(([a], [b]) => a - b);
}

const headingOf = ({ before, after }: Onset) =>
  `The metric ${before === undefined ? `appears, at ${figure(after)}` : movementOf({ before, after })}`;

function metricEvidence(analysis: Analysis): Evidence[] {
  if (!analysis.metric) return [];
  const { query, points, onset } = analysis.metric;
  const [from = 0, to = 0] = [points[0]?.[0], points.at(-1)?.[0]];
  const line = sparkline(
    points.map(([, value]) => value),
    onset?.before !== undefined,
  );
  return [
    {
      title: onset ? headingOf(onset) : 'The metric shows no clear start',
      origin: 'metrics',
      code: `${oneLine(query, 300)}\n${line}\n${minuteOf(from)} to ${minuteOf(to)} UTC`,
      series: points.map(([time, value]) => [time / 1000, value]),
      marks: momentsOf(analysis)
        .filter(([time]) => time >= from && time <= to)
        .map(([time, what]) => ({ time: time / 1000, label: what.replaceAll('`', '') })),
    },
  ];
}

function rivalEvidence(analysis: Analysis): Evidence[] {
  const { rivals, origin, suspect } = analysis;
  if (suspect && rivals.every(({ state }) => state === 'not seen')) return [];
  const rows = explanationsOf(analysis)
    .filter(({ state }) => state !== 'not seen')
    .map(({ name, state, evidence }) => [name, state, evidence]);
  const title = `Explanations${origin.trouble ? `, for ${origin.service}` : ''}`;
  return rows.length > 0
    ? [{ title, origin: 'metrics', table: { columns: ['Cause', 'Finding', 'Evidence'], rows } }]
    : [];
}

function rowsOf({ change, commits, timing }: RankedChange, most: number): string[][] {
  const when = change.deployment ? `${versionOf(change.deployment)}, ${timing}` : timing;
  if (commits.length === 0) return [['unknown', when, '']];
  return commits
    .filter(({ score }, index) => index === 0 || (index < most && score >= 0))
    .map(({ commit, reasons }) => [
      `\`${shortCommit(commit.commit)}\` ${oneLine(commit.subject, 72)} (${commit.author})`,
      when,
      reasons.join('; '),
    ]);
}

function changeEvidence({ releases, suspect }: Analysis): Evidence[] {
  if (!suspect) return [];
  const rows = releases.ranked
    .filter(isSuspect)
    .flatMap((each) => rowsOf(each, each === suspect ? 3 : 1))
    .slice(0, MOST_ROWS);
  return [
    {
      title: 'Suspects, most likely first',
      origin: 'other',
      table: { columns: ['Commit', 'When', 'Evidence'], rows },
    },
  ];
}

function timeline(analysis: Analysis): Evidence {
  const day = minuteOf(analysis.incident.firedAt).slice(0, 10);
  const items = momentsOf(analysis).map(([time, what]) => `${minuteOf(time).replace(`${day} `, '')} ${what}`);
  return { title: `Timeline of ${day} (UTC)`, origin: 'other', items };
}

/** A lone alert by all its labels, and each of several by what tells it apart. */
export function alertNames({ alerts }: Incident): string[] {
  const [first] = alerts;
  const differing = new Set(
    alerts.flatMap(({ labels }) =>
      Object.keys({ ...first?.labels, ...labels }).filter((name) => labels[name] !== first?.labels[name]),
    ),
  );
  return alerts.flatMap(({ labels }) => {
    const pairs = Object.entries(labels).filter(([name]) =>
      alerts.length > 1 ? differing.has(name) : name !== 'alertname',
    );
    return pairs.length > 0 ? `\`${oneLine(pairs.map((pair) => pair.join('=')).join(' '), 200)}\`` : [];
  });
}

function alertEvidence({ incident }: Analysis): Evidence[] {
  const { alerts, alert } = incident;
  const names = alertNames(incident);
  const title = alerts.length > 1 ? counted(alerts.length, 'alert') : 'Alert';
  const items = names.length > 2 * MOST_ROWS ? [names.join(', ')] : names;
  return names.length > 0 || alert.url ? [{ title, origin: 'metrics', url: alert.url, items }] : [];
}

function precedentEvidence({ precedents }: Analysis): Evidence[] {
  if (precedents.length === 0) return [];
  const items = precedents.slice(0, 3).map(({ firedAt, resolvedAt, verdict, suspect, url }) => {
    const lasted = resolvedAt ? `, for ${duration(resolvedAt - firedAt)}` : '';
    const blame = suspect
      ? `: ${verdict === 'likely_change' ? 'likely' : 'possibly'} commit \`${shortCommit(suspect)}\``
      : '';
    return `${minuteOf(firedAt)}${lasted}${blame}${url ? ` (${url})` : ''}`;
  });
  return [{ title: `It fired before, ${counted(precedents.length, 'time')} lately`, origin: 'other', items }];
}

/** A reply that is too long loses its end, so several alerts are named first. */
export function evidenceOf(analysis: Analysis, namesAlerts: boolean): Evidence[] {
  const { runbook, alerts } = analysis.incident;
  const named = namesAlerts ? alertEvidence(analysis) : [];
  return [
    ...(alerts.length > 1 ? named : []),
    ...(runbook ? [{ title: 'Runbook', origin: 'other' as const, url: runbook }] : []),
    ...changeEvidence(analysis),
    ...rivalEvidence(analysis),
    ...metricEvidence(analysis),
    timeline(analysis),
    ...(alerts.length > 1 ? [] : named),
    ...precedentEvidence(analysis),
  ];
}
