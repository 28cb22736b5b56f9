import type { Points } from '../../analysis/diagnose/snapshot.ts';
import { median, quantile, valuesOf } from '../../analysis/diagnose/statistics.ts';

export type RivalName =
  'dependency' | 'traffic' | 'CPU' | 'memory' | 'disk' | 'restarts' | 'one instance' | 'node';

/** An explanation other than a release, and what the evidence says of it. */
export interface Rival {
  name: RivalName;
  state: 'found' | 'unlikely' | 'ruled out' | 'not seen';
  evidence: string;
  /** For the title, if it was found: "cart is killed for memory". */
  cause?: string;
  /** The host or volume that is at fault, which other services may share. */
  machine?: string;
}

export const found = (name: RivalName, cause: string, evidence: string): Rival => ({
  name,
  state: 'found',
  cause,
  evidence,
});
export const ruledOut = (name: RivalName, evidence: string): Rival => ({
  name,
  state: 'ruled out',
  evidence,
});
export const notSeen = (name: RivalName): Rival => ({ name, state: 'not seen', evidence: '' });

export interface Levels {
  before: number;
  after: number;
}

/** A series' level as the survey begins, and the high one that it holds once the trouble has begun. */
export function levelsOf(points: Points | undefined, since: number): Levels | undefined {
  const past = valuesOf(points?.filter(([time]) => time < since) ?? []);
  const recent = valuesOf(points?.slice(past.length) ?? []);
  if (past.length === 0 || recent.length === 0) return undefined;
  return { before: median(past.slice(0, Math.ceil(past.length / 2))), after: quantile(recent, 0.9) };
}

export const percent = (share: number): string => `${Math.round(100 * share)}%`;
export const shares = ({ before, after }: Levels): string => `${percent(after)}, from ${percent(before)}`;

/** What has long been nearly full explains nothing new. */
export const isFull = ({ before, after }: Levels): boolean => after >= 0.9 && after - before >= 0.05;

/** A disk is slow to fill, so at the very end any growth counts. */
export const isDiskFull = (levels: Levels): boolean =>
  isFull(levels) || (levels.after >= 0.98 && levels.after - levels.before >= 0.001);
