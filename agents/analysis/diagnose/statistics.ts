import { sumOf } from '../ranking.ts';

export const quantile = (values: number[], share: number): number =>
  values.toSorted((a, b) => a - b)[Math.floor((values.length - 1) * share)] ?? 0;

export const median = (values: number[]): number => quantile(values, 0.5);

export const mean = (values: number[]): number => sumOf(values, (value) => value) / (values.length || 1);

export const valuesOf = (points: [number, number][]): number[] => points.map(([, value]) => value);

/** Pearson's, and zero if either side is constant. */
export function correlation(pairs: [number, number][]): number {
  const [meanX, meanY] = [mean(pairs.map(([x]) => x)), mean(valuesOf(pairs))];
  const spread = sumOf(pairs, ([x]) => (x - meanX) ** 2) * sumOf(pairs, ([, y]) => (y - meanY) ** 2);
  return sumOf(pairs, ([x, y]) => (x - meanX) * (y - meanY)) / Math.sqrt(spread) || 0;
}

/** Three digits, and more where those would make a whole of 0.9995 or 99.95. */
export function figure(value: number): string {
  const isNearlyWhole = [1, 100].some((whole) => value < whole && value > 0.99 * whole);
  return value.toLocaleString('en', {
    maximumSignificantDigits: isNearlyWhole ? 5 : 3,
    notation: Math.abs(value) < 1e6 ? 'standard' : 'compact',
  });
}
