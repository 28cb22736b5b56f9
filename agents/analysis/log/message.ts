import { CLEAR, HINT, saysNothing, strengthOf } from './cause.ts';
import { has, type Row } from './rows.ts';

/** How far a test's name or a traceback's start may be from the error itself. */
const REACH = 150;
/** A message may hold a blank line or two. */
const MAX_GAP = 3;
/** One opening may lead to another: from Gradle's summary to its task, from a test's name to its traceback. */
const MAX_HOPS = 4;
const MAX_FRAMES = 2;
const ROWS_BELOW = 9;
const ROWS_ABOVE = 2;

/** It announces an error that a later row states. */
const OPENING =
  /Traceback \(most|(?:Caused by|Error Message|went wrong):$|Execution failed for task|panicked at \S+:$| {2}error: \|-$/;
const PYTHON_FRAME = /File ".*", line \d/;

/** One error as a tool printed it. */
export interface Message {
  /** The row that says what is wrong. */
  cause: Row;
  /** That row and those that belong to it, the most telling first. */
  rows: Row[];
}

const endsMessage = (row: Row) =>
  has(row, 'stepFailed', 'stepPassed', 'command', 'advice') || (has(row, 'success') && strengthOf(row) === 0);

/** The rows next to one, up to the first that `ends`. */
function until(rows: Row[], ends: (row: Row, index: number) => boolean): Row[] {
  const end = rows.findIndex(ends);
  return end < 0 ? rows : rows.slice(0, end);
}

const indexOf = ({ number }: Row, rows: Row[]) => rows.findIndex((row) => row.number === number);
const above = (rows: Row[], at: number) =>
  until(rows.slice(Math.max(0, at - REACH), at).reverse(), endsMessage);
const below = (rows: Row[], at: number) => until(rows.slice(at + 1, at + REACH), endsMessage);

const isStatement = (row: Row) =>
  has(row, 'assertion', 'exception', 'diagnostic') && strengthOf(row) > 0 && !OPENING.test(row.text);

const LOGGED = /\.\w+:\d+: \S/;

/** With -v, Go prints a test's words before its verdict, and before those of all its sibling subtests. */
function loggedBefore(verdict: Row, rows: Row[], at: number): Row | undefined {
  const name = /--- FAIL: (\S+)/.exec(verdict.text)?.[1];
  if (!name) return undefined;
  let isInTest = false;
  let logged: Row | undefined;
  for (const row of rows.slice(Math.max(0, at - REACH), at)) {
    if (row.text.startsWith('=== ')) isInTest = `${row.text}/`.includes(` ${name}/`);
    else if (isInTest && LOGGED.test(row.text)) logged = row;
  }
  return logged ?? rows.slice(at - 1, at).find(({ text }) => LOGGED.test(text));
}

/** The row below a test's name or an opening that says what went wrong. */
function statementBelow(row: Row, own: Row[]): Row | undefined {
  if (row.text.includes('Traceback (')) return own.find(({ indent }) => indent <= row.indent);
  if (/panicked at|error: \|-$/.test(row.text)) return own[0];
  return (
    own.find(({ text }) => /^E {2,}/.test(text)) ??
    own.find(
      (later) => (isStatement(later) && !/^\s*assert /.test(later.text)) || OPENING.test(later.text),
    ) ??
    own.slice(0, 1).find(({ text }) => OPENING.test(row.text) || LOGGED.test(text))
  );
}

/** From a test's name, or the start of a traceback, to what went wrong in it. */
function statementFor(row: Row, rows: Row[], hops = MAX_HOPS): Row {
  if (hops === 0 || isStatement(row) || !(has(row, 'failedTest') || OPENING.test(row.text))) return row;
  const at = indexOf(row, rows);
  const next = statementBelow(
    row,
    until(below(rows, at), (later) => has(later, 'failedTest')),
  );
  if (next) return statementFor(next, rows, hops - 1);
  return loggedBefore(row, rows, at) ?? row;
}

function continues(row: Row, previous: Row): boolean {
  if (saysNothing(row) || row.isAftermath !== previous.isAftermath) return false;
  if (!row.lane && row.number - previous.number > MAX_GAP) return false;
  return !row.afterGap || row.indent > 0 || strengthOf(row) > 0 || has(row, 'frame', 'pointer', 'difference');
}

/** What follows an error, with little of its stack, and with the root of a chain of exceptions first. */
function restOf(cause: Row, following: Row[]): Row[] {
  const rest = until(following, (row, index) => !continues(row, following[index - 1] ?? cause));
  const root = rest.findLast(({ text }) => /Caused by: \S/.test(text));
  const frames = rest.filter((row) => has(row, 'frame') && !has(row, 'library')).slice(0, MAX_FRAMES);
  const said = rest.filter((row) => row !== root && (frames.includes(row) || !has(row, 'frame')));
  return [...(root ? [root] : []), ...said.slice(0, ROWS_BELOW)];
}

/** What leads up to an error: its test's name, its statement in the source, or the words just before it. */
function leadOf(cause: Row, preceding: Row[]): Row[] {
  const test = has(cause, 'failedTest', 'diagnostic')
    ? undefined
    : preceding.find((row) => has(row, 'failedTest'));
  const traceback = until(preceding, ({ indent }) => indent <= cause.indent);
  const frame = traceback.findIndex((row) => PYTHON_FRAME.test(row.text) && !has(row, 'library'));
  const near = until(preceding.slice(0, ROWS_ABOVE), (row, index) => {
    const next = preceding[index - 1] ?? cause;
    return saysNothing(row) || has(row, 'frame', 'pointer', 'warning') || (next.afterGap && !row.lane);
  });
  const source = frame >= 0 ? traceback.slice(Math.max(0, frame - 1), frame + 1) : near;
  return [...(test ? [test] : []), ...(strengthOf(cause) > CLEAR && frame < 0 ? source.slice(0, 1) : source)];
}

/** Of adjacent rows that are equally sure, the first states the cause and the others add to it. */
function firstOfRun(row: Row, preceding: Row[]): Row {
  const isAlike = (earlier: Row) =>
    strengthOf(earlier) >= Math.max(HINT, strengthOf(row)) &&
    !has(earlier, 'failedTest', 'location') &&
    !OPENING.test(earlier.text);
  return (
    until(
      preceding.slice(0, ROWS_BELOW),
      (earlier, index) => !isAlike(earlier) || row.number - earlier.number > 2 * (index + 1),
    ).at(-1) ?? row
  );
}

/** The message that a row belongs to. In a log of parallel stages, only the row's own stage is read. */
export function messageAround(row: Row, all: Row[]): Message {
  const rows = all.filter(({ lane }) => lane === row.lane);
  const statement = statementFor(row, rows);
  const cause = firstOfRun(statement, above(rows, indexOf(statement, rows)));
  const at = indexOf(cause, rows);
  const rest = restOf(cause, below(rows, at));
  return {
    cause,
    rows: [
      ...new Set([cause, statement, row, ...rest.slice(0, 2), ...leadOf(cause, above(rows, at)), ...rest]),
    ],
  };
}
