import type { Cue } from './cues.ts';
import type { ScoredRow } from './rank.ts';
import { has, type Row } from './rows.ts';
import { failedStep } from './steps.ts';

/** How surely a row of each kind states a cause, on the scale of the rows' scores. */
const STRENGTHS: [Cue, number][] = [
  ['diagnostic', 3.5],
  ['failedTest', 3],
  ['assertion', 3],
  ['exception', 2.5],
  ['verdict', 2.5],
  ['errorLabel', 2],
  ['complaint', 1],
  ['location', 1],
  ['failWord', 0.5],
  ['errorWord', 0.5],
];
/** From here on, a row is an error message and not merely a hint of one. */
export const CLEAR = 2;
export const HINT = 1;
const LAST_RESORT = 0.5;
/** A step that went on, or ran after the failure, seldom holds its cause. */
const OUTSIDE_STEP = 2;
/** Later errors are mostly consequences of the first. */
const FIRST_ERROR = 0.7;
/** With no error message, a tool's last words are the best guess. */
const LAST_WORDS = 1;
const LONGEST_TRACEBACK = 150;

/** A field of an error that Node.js has printed whole. */
const PROPERTY = / {2}(?!error)\w+: (?:'[^' ]*'|-?\d+),?$|npm \S+ }$/;

/** It belongs to the routine of a build, or to how tools end, whatever words it holds. */
export const saysNothing = (row: Row): boolean =>
  has(row, 'givingUp', 'advice', 'stepFailed', 'stepPassed', 'command', 'rule') ||
  (has(row, 'success', 'progress') &&
    !has(row, 'diagnostic', 'failedTest', 'exception', 'errorLabel', 'verdict', 'complaint'));

export function strengthOf(row: Row): number {
  if (saysNothing(row) || has(row, 'pointer') || (PROPERTY.test(row.text) && !has(row, 'assertion')))
    return 0;
  if (has(row, 'frame') && !has(row, 'exception', 'diagnostic', 'errorLabel')) return 0;
  const strength = STRENGTHS.find(([cue]) => has(row, cue))?.[1] ?? 0;
  const isAside =
    (has(row, 'warning', 'tally') || (has(row, 'chatter') && strength > HINT)) &&
    !has(row, 'diagnostic', 'failedTest', 'verdict');
  return isAside ? strength / 2 : strength;
}

/** A script's traceback that ends by saying that a command has failed, which has said why further up. */
function opensWrapper(rows: Row[], at: number): boolean {
  const row = rows[at];
  if (!row?.text.includes('Traceback (most')) return false;
  const error = rows.slice(at + 1, at + LONGEST_TRACEBACK).find(({ indent }) => indent <= row.indent);
  return error !== undefined && has(error, 'givingUp');
}

export interface Candidate {
  row: Row;
  strength: number;
  score: number;
}

/** The rows that may state the cause, the likeliest first. */
export function candidatesIn(rows: ScoredRow[]): Candidate[] {
  const step = failedStep(rows);
  const inStep = new Set(step);
  const firstError = step.find((row) => strengthOf(row) >= CLEAR && !has(row, 'chatter'));
  const lastWords = firstError
    ? undefined
    : step.findLast((row) => !saysNothing(row) && !has(row, 'frame', 'pointer'));
  const placeOf = (row: Row) => {
    if (row === firstError) return FIRST_ERROR;
    if (row === lastWords) return LAST_WORDS;
    return inStep.has(row) ? 0 : -OUTSIDE_STEP * (row.isAftermath ? 2 : 1);
  };
  return rows
    .flatMap((row, index) => {
      const strength = opensWrapper(rows, index)
        ? 0
        : strengthOf(row) || (row === lastWords ? LAST_RESORT : 0);
      return strength >= (firstError ? HINT : LAST_RESORT)
        ? { row, strength, score: row.score + strength + placeOf(row) }
        : [];
    })
    .sort((a, b) => b.score - a.score);
}
