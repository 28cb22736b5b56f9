import type { Points, Series, Snapshot } from '../../analysis/diagnose/snapshot.ts';
import type { Ask } from '../ask.ts';
import type { Incident, Services } from '../incident.ts';
import type { Metric } from '../metric.ts';
import { literally, matcher } from '../promql.ts';
import { type Period, periodOf, readInstant, readRange } from '../range.ts';
import { MINUTE } from '../time.ts';
import { type Discovery, discover } from './discover.ts';
import { Naming, type OfService } from './naming.ts';
import { callProbe, clusterProbes, requestProbes, resourceProbes, type Scope } from './probes.ts';

/** The name, in a snapshot, of what the alert's rule measures. */
export const ALERT_METRIC = "the rule's metric";

export type Signal = keyof ReturnType<typeof requestProbes> | keyof ReturnType<typeof resourceProbes>;

/** What Prometheus shows of all services around an incident. */
export interface Survey {
  snapshot: Snapshot;
  /** When the trouble began, or else a guess. Epoch seconds. */
  since: number;
  period: Period;
  scope: Scope;
  discovery: Discovery;
  naming: Naming;
  /** The series as they came, before those of one service were joined. */
  found: Partial<Record<Signal | keyof ReturnType<typeof clusterProbes> | typeof ALERT_METRIC, OfService[]>>;
  /** Those that failed, or had more series than were read. */
  incomplete: string[];
}

export const MOST_SERIES = 600;
const STEPS = 30;
const CALM = 30 * MINUTE;
/** With no onset to go by: a usual `for` delay. */
const USUAL_DELAY = 5 * MINUTE;
const PLACE_LABELS = ['environment', 'env', 'cluster'];

/** From a calm stretch before the trouble to just after the alert. Alerts that began together get the same period. */
async function periodFor(
  { firedAt, resolvedAt }: Incident,
  metric: Metric | undefined,
  now: number,
  ask: Ask,
) {
  const rounded = (time: number, round: (value: number) => number) => round(time / USUAL_DELAY) * USUAL_DELAY;
  const end = Math.max(firedAt, Math.min(now, resolvedAt ?? now, rounded(firedAt + 2 * MINUTE, Math.ceil)));
  const onset = metric?.onset?.at ?? firedAt - USUAL_DELAY;
  const wanted = rounded(onset - Math.max(CALM, end - onset), Math.floor);
  const scrapes = metric?.isYoung
    ? await readRange(ask, 'count(up)', periodOf(wanted, end, 1000))
    : undefined;
  const start = Math.max(wanted, 1000 * (scrapes?.series[0]?.points[0]?.[0] ?? 0));
  const period = periodOf(start, end, STEPS);
  return { period, since: (metric?.onset ? onset : Math.max(onset, (start + end) / 2)) / 1000 };
}

/** A service's worst instance or container at each time. */
function joined(metric: string, all: OfService[]): Series[] {
  const worst = metric === 'up' ? Math.min : Math.max;
  const byService = new Map<string, Map<number, number>>();
  for (const { service, points } of all) {
    const values = byService.get(service) ?? new Map<number, number>();
    for (const [time, value] of points) values.set(time, worst(value, values.get(time) ?? value));
    byService.set(service, values);
  }
  return [...byService].map(([service, values]) => ({
    service,
    metric,
    points: [...values].sort(([a], [b]) => a - b),
  }));
}

const dependenciesIn = (services: Services): [string, string][] =>
  services.flatMap(({ name, depends_on }) => depends_on.map((callee): [string, string] => [name, callee]));

/** At most 21 queries of 31 points, whatever the number of services. Gives nothing if Prometheus does not answer. */
export async function readSurvey(
  {
    incident,
    metric,
    services,
    now,
  }: { incident: Incident; metric?: Metric; services: Services; now: number },
  ask: Ask,
): Promise<Survey | undefined> {
  const { labels } = incident.alert;
  const { period, since } = await periodFor(incident, metric, now, ask);
  const discovery = await discover(period.end, metric?.query ?? '', ask);
  if (!discovery) return undefined;
  // A series that lacks the label may be from anywhere, and is kept.
  const matchers = PLACE_LABELS.flatMap((name) =>
    labels[name] ? matcher(name, '=~', `${literally(labels[name])}|`) : [],
  );
  const scope = { matchers, keep: [], stepSeconds: period.step / 1000 };

  const measures = {
    ...requestProbes(discovery.families, scope),
    ...resourceProbes(discovery.has, scope),
    [ALERT_METRIC]: metric?.query ?? '',
  };
  const queries = Object.entries({ ...measures, ...clusterProbes(discovery.has, scope) }).filter(
    ([, query]) => query,
  );
  const callQuery = callProbe(discovery.has, scope);
  const [graph, ...answers] = await Promise.all([
    callQuery ? readInstant(ask, callQuery, period.end, 1000) : undefined,
    ...queries.map(([, query]) => readRange(ask, query, period, MOST_SERIES)),
  ]);
  const calls = dependenciesIn(services);
  for (const {
    labels: { client, server },
  } of graph?.series ?? [])
    if (client && server && ![client, server].includes('unknown')) calls.push([client, server]);

  const known = [incident.service ?? [], ...services.map(({ name }) => name), ...calls].flat();
  const naming = new Naming(known, labels.namespace);
  const incomplete = callQuery && (!graph || graph.truncated) ? ['calls'] : [];
  const found: Record<string, OfService[]> = {};
  for (const [index, [name]] of queries.entries()) {
    const answer = answers[index];
    if (!answer || answer.truncated) incomplete.push(name);
    const isHere = PLACE_LABELS.map(
      (label) => (each: OfService) =>
        !labels[label] || (each.labels[label] ?? labels[label]) === labels[label],
    );
    found[name] = naming.assign(answer?.series ?? []).filter((each) => isHere.every((check) => check(each)));
    if (name === 'requests') naming.learn(found[name]);
  }

  const service =
    incident.service ?? naming.assign([{ labels, points: [[0, 0]] }])[0]?.service ?? incident.name;
  const series = Object.keys(measures).flatMap((name) => joined(name, found[name] ?? []));
  const alert = { service, metric: ALERT_METRIC, time: since };
  const snapshot = { alert, series: withAlertSeries(series, service, metric, period), calls };
  return { snapshot, since, period, scope, discovery, naming, found, incomplete };
}

/** A rule that is summed over everything has no label to tell its service by. */
function withAlertSeries(
  series: Series[],
  service: string,
  metric: Metric | undefined,
  { start, end }: Period,
): Series[] {
  if (!metric || series.some((each) => each.service === service && each.metric === ALERT_METRIC))
    return series;
  const points: Points = metric.points
    .filter(([time]) => time >= start && time <= end)
    .map(([time, value]) => [time / 1000, value]);
  return [...series, { service, metric: ALERT_METRIC, points }];
}

export const seriesIn = ({ snapshot }: Survey, service: string, metric: Signal | typeof ALERT_METRIC) =>
  snapshot.series.find((each) => each.service === service && each.metric === metric);
