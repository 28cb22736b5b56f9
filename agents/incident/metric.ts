import { hasLabels } from '../../schemas/config/matching.ts';
import type { Labels } from '../../schemas/names.ts';
import type { Ask } from './ask.ts';
import { withoutThreshold } from './expression.ts';
import type { Incident } from './incident.ts';
import { findOnset, inMilliseconds, type Onset, type Point } from './onset.ts';
import { labelList, matcher } from './promql.ts';
import { type Labelled, type Period, periodOf, readRange } from './range.ts';
import { DAY, HOUR, iso, MINUTE } from './time.ts';

export interface Metric {
  /** What the rule measures, of all its series. */
  query: string;
  /** Up to now, or a little past the alert's end. */
  points: Point[];
  onset?: Onset;
  /** It began only lately, and so perhaps did Prometheus. */
  isYoung: boolean;
}

/** The second is for what creeps, such as a leak, and for rules with a long `for`. */
const LOOKBACKS = [3 * HOUR, 2 * DAY];
const STEPS = 200;
const AFTERMATH = 15 * MINUTE;

/** vmalert's and Grafana's alerts carry none. Rules that share a name differ in their labels, such as the severity. */
export async function readExpression({ alert }: Incident, ask: Ask): Promise<string | undefined> {
  const name = alert.labels.alertname;
  if (alert.expression || !name) return alert.expression;
  const isFixed = ([, value]: [string, string]) => !value.includes('{{');
  const fitting = (await ask('alert_rules', { name }))?.rules.filter(({ labels }) =>
    hasLabels(alert.labels, Object.fromEntries(Object.entries(labels).filter(isFixed))),
  );
  const [measured, another] = new Set(fitting?.map(({ expression }) => withoutThreshold(expression)));
  return another === undefined ? measured : undefined;
}

/** A rule may overwrite a label, so a lone series is taken even if it disagrees. */
function seriesOf(all: Labelled[], alert: Labels): Labelled | undefined {
  const agrees = ({ labels }: Labelled) =>
    Object.entries(labels).every(([name, value]) => (alert[name] ?? value) === value);
  const fitting = all.length === 1 ? all : all.filter(agrees);
  const shared = ({ labels }: Labelled) => Object.keys(labels).filter((name) => name in alert).length;
  return fitting.toSorted((a, b) => shared(b) - shared(a))[0];
}

/** A rule may span thousands of series, of which only a few are returned. A glance shows how to ask for one. */
async function narrowed(query: string, { alert, firedAt }: Incident, ask: Ask): Promise<string | undefined> {
  const glance = await ask('query_metrics', {
    query,
    start: iso(firedAt - MINUTE),
    end: iso(firedAt),
    points: 2,
  });
  if (!glance || glance.series.length <= 1) return glance && query;
  const names = Object.keys(glance.series[0]?.labels ?? {}).filter((name) =>
    Object.hasOwn(alert.labels, name),
  );
  const matchers = names.map((name) => matcher(name, '=', alert.labels[name] ?? ''));
  // Of a metric that does not exist, `absent` makes one series with just these labels.
  return `(${query}\n) and on(${labelList(names)}) absent(signalbox_nothing{${matchers}})`;
}

/** The alert's own series, over a period long enough to show its usual level. */
export async function readMetric(incident: Incident, now: number, ask: Ask): Promise<Metric | undefined> {
  const { alert, firedAt, resolvedAt } = incident;
  const query = withoutThreshold(alert.expression ?? '');
  const ownQuery = query && (await narrowed(query, incident, ask));
  if (!ownQuery) return undefined;
  const read = async (period: Period) =>
    inMilliseconds(
      seriesOf((await readRange(ask, ownQuery, period))?.series ?? [], alert.labels)?.points ?? [],
    );
  // Prometheus repeats the last sample into the future, which would be drawn as if it had been measured.
  const upTo = (time: number) => Math.max(firedAt, Math.min(now, time + AFTERMATH));
  const end = upTo(firedAt);

  let metric: Metric | undefined;
  for (const lookback of LOOKBACKS) {
    const wanted = periodOf(firedAt - lookback, end, STEPS);
    const coarse = await read(wanted);
    const [first] = coarse;
    if (!first) break;
    const isYoung = coarse.length < STEPS / 4 && first[0] > wanted.start + lookback / 2;
    const period = isYoung ? periodOf(first[0] - wanted.step, end, STEPS) : wanted;
    const points = isYoung ? await read(period) : coarse;

    const onset = findOnset(points, wanted.start, period.step, firedAt);
    // Without a calm stretch before it, the movement may have begun before the period did.
    const hasStart = onset && onset.at > wanted.start + lookback / 4;
    if (hasStart || !metric) metric = { query, points, isYoung, onset: hasStart ? onset : undefined };
    if (hasStart) break;
  }

  const last = upTo(resolvedAt ?? firedAt);
  if (!metric || last <= end) return metric;
  const later = await read(periodOf(end, last, STEPS / 2));
  return { ...metric, points: [...metric.points, ...later.filter(([time]) => time > end)] };
}
