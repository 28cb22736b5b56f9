import { measure } from './features.ts';
import type { Row } from './rows.ts';
import type { WEIGHTS } from './weights.ts';

const MAX_LINES = 30;
/** Scores are logarithms of odds. */
const KEY_MARGIN = 1.5;

export interface ScoredRow extends Row {
  score: number;
}

export interface RankedRow extends Row {
  /** 0 for the line that most likely says why the build failed. */
  rank: number;
  /** It is nearly as likely as the first, where the others are merely the best of the rest. */
  isKey: boolean;
}

/** A message reads better, and is more often right, with its neighbours than with holes. */
function smoothed(scores: Float64Array, index: number): number {
  const own = scores[index] ?? 0;
  return own / 2 + ((scores[index - 1] ?? own) + (scores[index + 1] ?? own)) / 4;
}

/** How likely each row is to be part of why the build failed. */
export function scoreRows(rows: Row[], weights: typeof WEIGHTS): ScoredRow[] {
  const scores = new Float64Array(rows.length);
  for (const [subject, relations] of Object.entries(measure(rows))) {
    for (const [relation, values] of Object.entries(relations)) {
      const weight = weights[subject]?.[relation] ?? 0;
      for (let index = 0; index < rows.length; index++)
        scores[index] = (scores[index] ?? 0) + weight * (values[index] ?? 0);
    }
  }
  return rows.map((row, index) => ({ ...row, score: smoothed(scores, index) }));
}

/** The rows that most likely say why the build failed, in the log's order. Those of `message` are always among them. */
export function bestRows(rows: ScoredRow[], message: Row[]): RankedRow[] {
  const quoted = new Set(message.map(({ number }) => number));
  const isQuoted = ({ number }: Row) => Number(quoted.has(number));
  const best = rows.reduce((most, { score }) => Math.max(most, score), Number.NEGATIVE_INFINITY);
  return rows
    .toSorted((a, b) => isQuoted(b) - isQuoted(a) || b.score - a.score)
    .slice(0, MAX_LINES)
    .map((row, rank) => ({ ...row, rank, isKey: row.score > best - KEY_MARGIN }))
    .sort((a, b) => a.number - b.number);
}
