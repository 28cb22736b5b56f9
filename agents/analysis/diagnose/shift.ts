import { kindOf, type MetricKind } from './metric-kinds.ts';
import type { Series } from './snapshot.ts';
import { figure, mean, median, quantile, valuesOf } from './statistics.ts';

/** How a series differs after some time from what it was before. */
export interface Shift extends Series {
  kind: MetricKind;
  before: number;
  after: number;
  /** 0 within the usual noise, about 1 for a clear shift, and at most 2. */
  strength: number;
}

/** From this strength on, a shift is worth telling. */
export const CLEAR = 0.5;

const FEWEST_BEFORE = 3;
/** In standard deviations: up to the first is noise, and beyond the second all shifts are alike. */
const [NOISE, HUGE] = [2, 2000];
/** A change by this share of the level counts half, however steady the series was. */
const SLIGHT: Partial<Record<MetricKind, number>> = { memory: 0.1, disk: 0.2, success: 0.002 };
const USUALLY_SLIGHT = 0.5;

/** The level that a third of the values reach, and at least two of them: one spike is no shift. */
function sustained(values: number[]): number {
  const place = Math.max(1, Math.ceil(values.length / 3) - 1);
  return values.toSorted((a, b) => b - a)[Math.min(place, values.length - 1)] ?? 0;
}

/** From the median distance, which an earlier fault does not move. A series that is mostly flat has only its outliers. */
function noiseOf(values: number[]): number {
  const middle = median(values);
  const distances = values.map((value) => Math.abs(value - middle));
  return (
    Math.max(1.48 * median(distances), Math.min(mean(distances), quantile(distances, 0.9)) / 3) ||
    mean(distances)
  );
}

function rise(past: number[], recent: number[], slight: number) {
  // What had risen well before is the new usual.
  const before = Math.max(median(past), median(past.slice(-Math.max(9, Math.ceil(past.length / 3)))));
  const after = sustained(recent);
  const change = after - before;
  if (change <= 0) return { before, after, strength: 0 };
  const level = Math.min(Math.abs(before), Math.abs(after));
  const deviations = change / Math.max(noiseOf(past), (level * slight) / 25, change / HUGE);
  const clearness = (2 * Math.log(Math.max(1, deviations / NOISE))) / Math.log(HUGE / NOISE);
  const size = change / (change + slight * level);
  // What was already up just before counts half: it may have nothing to do with this alert.
  const newness = Math.min(1, Math.max(0, after - Math.min(...past.slice(-2))) / change);
  return { before, after, strength: (Math.sqrt(2 * clearness) * size * (1 + newness)) / 2 };
}

/** Only a move for the worse counts, where the metric's name tells which way that is. */
export function shiftOf(series: Series, since: number): Shift | undefined {
  const past = valuesOf(series.points.filter(([time]) => time < since));
  const recent = valuesOf(series.points.slice(past.length));
  if (past.length < FEWEST_BEFORE || recent.length === 0) return undefined;

  const kind = kindOf(series.metric);
  const slight = SLIGHT[kind] ?? USUALLY_SLIGHT;
  const towards = (sign: number): Shift => {
    const turned = (values: number[]) => values.map((value) => sign * value);
    const { before, after, strength } = rise(turned(past), turned(recent), slight);
    return { ...series, kind, before: sign * before, after: sign * after, strength };
  };
  if (kind === 'success') return towards(-1);
  return strongest(kind === 'traffic' || kind === 'other' ? [towards(1), towards(-1)] : [towards(1)]);
}

export const strongest = (shifts: Shift[]): Shift | undefined =>
  shifts.reduce<Shift | undefined>(
    (best, each) => (best && best.strength >= each.strength ? best : each),
    undefined,
  );

export const movementOf = ({ before, after }: { before: number; after: number }): string =>
  `${after > before ? 'rises' : 'falls'} from ${figure(before)} to ${figure(after)}`;
