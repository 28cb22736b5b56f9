import { CLEAR, candidatesIn, HINT, saysNothing } from './cause.ts';
import { fingerprint } from './clean.ts';
import { type Message, messageAround } from './message.ts';
import type { ScoredRow } from './rank.ts';
import { has, type Row } from './rows.ts';
import { failedStep } from './steps.ts';

const MAX_LINES = 10;
/** Another message that scores within this of the best is quoted too. */
const MARGIN = 2;
const MAX_RIVALS = 2;
/** Of the room, this much goes to the likeliest message first, and this much to each rival. */
const OWN_LINES = 6;
const RIVAL_LINES = 2;

export interface Quote {
  /** The row that most likely says what is wrong. A log in which nothing looks like an error has none. */
  cause?: Row;
  /** The cause, and what belongs to it. */
  message: Row[];
  /** What to show people, in at most 10 lines: the message, and others that are nearly as likely. */
  passage: Row[];
}

const inOrder = (rows: Row[]): Row[] =>
  [...new Map(rows.map((row) => [row.number, row])).values()]
    .slice(0, MAX_LINES)
    .sort((a, b) => a.number - b.number);

/** What the failed step printed last, latest first. Even routine is better to show than nothing. */
function lastWordsIn(rows: Row[]): Row[] {
  const step = failedStep(rows);
  const choices = [
    step.filter((row) => (has(row, 'givingUp') || !saysNothing(row)) && !has(row, 'frame')),
    step,
    rows,
  ];
  return (choices.find(({ length }) => length > 0) ?? []).slice(-OWN_LINES).reverse();
}

/** `known` is a row that is already known to be the cause. */
export function quoteFrom(rows: ScoredRow[], known?: Row): Quote {
  const candidates = candidatesIn(rows);
  const [best] = candidates;
  const first = known ?? best?.row;
  if (!first) return { message: [], passage: inOrder(lastWordsIn(rows)) };

  const own = messageAround(first, rows);
  const rivals: Message[] = [];
  const quoted = new Set(own.rows.slice(0, OWN_LINES).map(({ text }) => fingerprint(text)));
  for (const { row, score, strength } of candidates.slice(0, 4 * MAX_LINES)) {
    if (rivals.length === MAX_RIVALS || score < (best?.score ?? 0) - MARGIN) break;
    if (known && strength < CLEAR) continue;
    const rival = messageAround(row, rows);
    const shapes = rival.rows.slice(0, RIVAL_LINES).map(({ text }) => fingerprint(text));
    if (shapes.every((shape) => quoted.has(shape))) continue;
    rivals.push(rival);
    for (const shape of shapes) quoted.add(shape);
  }

  const strength = best?.strength ?? 0;
  const isClear = known !== undefined || strength >= CLEAR;
  const passage = inOrder([
    ...own.rows.slice(0, isClear ? OWN_LINES : RIVAL_LINES),
    ...rivals.flatMap((rival) => rival.rows.slice(0, RIVAL_LINES)),
    ...(isClear ? [] : lastWordsIn(rows)),
    ...own.rows,
    ...rivals.flatMap((rival) => rival.rows),
  ]);
  return { cause: known ?? (strength >= HINT ? own.cause : undefined), message: inOrder(own.rows), passage };
}
