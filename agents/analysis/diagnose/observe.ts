import { mostOf } from '../ranking.ts';
import type { Calls } from './calls.ts';
import { INNER, type MetricKind, OUTER } from './metric-kinds.ts';
import { CLEAR, type Shift, shiftOf, strongest } from './shift.ts';
import type { Points, Snapshot } from './snapshot.ts';
import { correlation } from './statistics.ts';

/** What the metrics show of one service. */
export interface Observed {
  service: string;
  shifts: Shift[];
  /** The strongest shift in what it uses up, and in what its callers feel. */
  inner?: Shift;
  outer?: Shift;
  /** Its callee whose trouble best accounts for its own, and how much of it, from 0 to 1. */
  excuse?: { callee: string; share: number };
  /** How closely its metric of the alert's kind follows the alert's, from 0 to 1. */
  likeness: number;
  /** The metric that the alert is about has shifted here too. */
  hasSymptom: boolean;
}

export const strengthOf = (shift: Shift | undefined) => shift?.strength ?? 0;
export const among = (shifts: Shift[], kinds: MetricKind[]) =>
  strongest(shifts.filter(({ kind }) => kinds.includes(kind)));

/** An alert fires some time after its series moved, and a snapshot may end as it fires. */
function startOf({ alert, series }: Snapshot): number {
  const end = mostOf(series, ({ points }) => points.at(-2)?.[0] ?? 0);
  const time = Math.min(alert.time, end);
  const own = series.find(({ service, metric }) => service === alert.service && metric === alert.metric);
  if (!own) return time;
  const first = own.points.slice(0, Math.max(3, own.points.filter(([at]) => at < time).length / 3));
  const shift = shiftOf({ ...own, points: [...first, ...own.points.filter(([at]) => at >= time)] }, time);
  if (!shift || shift.strength === 0) return time;
  const { before, after } = shift;
  const calm = own.points.findLastIndex(
    ([at, value]) => at < time && (value - before) / (after - before) < 0.3,
  );
  return Math.min(time, own.points[calm + 1]?.[0] ?? time);
}

/** Series need not share their times, so each point meets the other's latest. */
function likenessOf(own: Points, alerting: Points): number {
  let at = 0;
  const pairs = own.map(([time, value]): [number, number] => {
    while ((alerting[at + 1]?.[0] ?? Number.POSITIVE_INFINITY) <= time) at++;
    return [value, alerting[at]?.[1] ?? 0];
  });
  return Math.abs(correlation(pairs));
}

/** A caller waits as long as its callee takes, or less if only some requests need it. */
function shareExplained(own: Shift, callee: Observed): number {
  const same = callee.shifts.find(({ metric }) => metric === own.metric);
  if (!same || same.strength < CLEAR / 2) return 0;
  return Math.min(1, (1.5 * Math.abs(same.after - same.before)) / Math.abs(own.after - own.before));
}

export function observe(snapshot: Snapshot, calls: Calls): Map<string, Observed> {
  const { alert, series } = snapshot;
  const since = startOf(snapshot);
  const shiftsOf = new Map<string, Shift[]>([[alert.service, []]]);
  for (const each of series) {
    const shifts = shiftsOf.get(each.service) ?? [];
    const shift = shiftOf(each, since);
    shiftsOf.set(each.service, shifts);
    if (shift) shifts.push(shift);
  }

  const alerting = shiftsOf.get(alert.service)?.find(({ metric }) => metric === alert.metric);
  const observed = new Map<string, Observed>();
  for (const [service, shifts] of shiftsOf) {
    const twin = shifts.find(({ metric }) => metric === alert.metric);
    const outer =
      twin && [...OUTER, 'other'].includes(twin.kind) && twin.strength >= CLEAR ? twin : among(shifts, OUTER);
    const follower = twin ?? strongest(shifts);
    const likeness = alerting && follower?.strength ? likenessOf(follower.points, alerting.points) : 0;
    observed.set(service, {
      service,
      shifts,
      inner: among(shifts, INNER),
      outer,
      likeness,
      hasSymptom: strengthOf(twin) >= CLEAR,
    });
  }
  for (const each of observed.values()) {
    for (const callee of calls.calleesOf(each.service)) {
      const other = observed.get(callee);
      const share = each.outer?.strength && other ? shareExplained(each.outer, other) : 0;
      if (share > (each.excuse?.share ?? 0)) each.excuse = { callee, share };
    }
  }
  return observed;
}
