import type { Finding } from '../../../../schemas/report.ts';
import type { Source } from '../source.ts';
import { mistakesIn } from './mistakes.ts';

/** The further sets of rules that `packs` in .signalbox/review.yml may name. */
export const PACKS: readonly string[] = [];

export interface BuiltInResult {
  findings: Finding[];
  /** Why rules that are meant for this file could not run on it. Follows the file's name in a report. */
  unchecked?: string;
}

export function checkBuiltIn(source: Source, _packs: readonly string[]): BuiltInResult {
  return { findings: [...mistakesIn(source)] };
}
