import { median, valuesOf } from '../analysis/diagnose/statistics.ts';

/** Epoch milliseconds and a value. */
export type Point = [time: number, value: number];

export interface Onset {
  /** When the metric left its usual level. */
  at: number;
  /** How far off `at` may be. */
  margin: number;
  /** Unknown if the series did not exist. */
  before?: number;
  after: number;
}

/** A shift counts from this many standard deviations of the noise. */
const SIGNIFICANCE = 4;
/** Departure is timed where the metric had come this share of its way, clear of the noise, and traced back. */
const [EARLY, HALFWAY] = [0.2, 0.5];

export const inMilliseconds = (points: [number, number][]): Point[] =>
  points.map(([seconds, value]) => [seconds * 1000, value]);

/** Of a share that is nearly whole, such as an availability, what matters is the part that is missing. */
const scaleOf = (level: number) => Math.min(...[0, 1, 100].map((whole) => Math.abs(level - whole)));

/** From the steps between neighbours, so that neither a trend nor the shift itself counts as noise. */
const noiseOf = (values: number[]) =>
  median(values.slice(1).map((value, index) => Math.abs(value - (values[index] ?? 0)))) * 1.05;

/** A running median, which drops lone spikes and keeps edges where they are. */
const smooth = (points: Point[]): Point[] =>
  points.map(([time, value], index) => [
    time,
    median([points[index - 1]?.[1] ?? value, value, points[index + 1]?.[1] ?? value]),
  ]);

/**
 * Finds when the movement that made an alert fire began, by walking back from the firing to the usual level.
 * `points` begin at `start`, unless the series is younger. Gives nothing if the metric did not clearly move.
 */
export function findOnset(points: Point[], start: number, step: number, firedAt: number): Onset | undefined {
  const past = smooth(points).filter(([time]) => time <= firedAt + step);
  const [first] = past;
  if (!first) return undefined;

  const values = valuesOf(past);
  const before = median(values.slice(0, Math.ceil(values.length / 4)));
  const distance = (value: number) => Math.abs(value - before);
  const after = values.slice(-3).reduce((a, b) => (distance(b) > distance(a) ? b : a));
  const noise = noiseOf(valuesOf(points.slice(0, past.length)));
  if (distance(after) <= Math.max(SIGNIFICANCE * noise, scaleOf(before) * 0.02)) {
    const isYoung = first[0] > start + 5 * step;
    return isYoung ? { at: first[0], margin: step, after } : undefined;
  }

  const peak = values.lastIndexOf(after);
  const crossing = (share: number) => {
    const below = past
      .slice(0, peak)
      .findLastIndex(([, value]) => (value - before) / (after - before) < share);
    return (past[below + 1] ?? first)[0];
  };
  const [early, halfway] = [crossing(EARLY), crossing(HALFWAY)];
  const lead = ((halfway - early) * EARLY) / (HALFWAY - EARLY);
  return { at: Math.round(early - lead), margin: step + lead, before, after };
}
