import { has, type Row } from './rows.ts';

/** What a script runs on its way out, which starts no step of its own. */
const LEAVING = /^\++ (?:(?:exit|return|echo|printf|false|test|set|rm|kill|clean_?up)\b|\w+=\S*$)/;

const endsEarlierStep = (row: Row) =>
  has(row, 'stepPassed') || (has(row, 'command') && !LEAVING.test(row.text));

/** The rows of the first step that failed, without what the server did afterwards, but with its last word. */
export function failedStep(rows: Row[]): Row[] {
  const own = rows.filter((row) => !row.isAftermath || has(row, 'stepFailed'));
  const failure = own.findIndex((row) => has(row, 'stepFailed'));
  const upToEnd = failure < 0 ? own : own.slice(0, failure + 1);
  return upToEnd.slice(upToEnd.findLastIndex(endsEarlierStep) + 1);
}
