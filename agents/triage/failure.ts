import type { TestCase } from '../../schemas/test-report.ts';
import { oneLine } from '../../text/wording.ts';
import { cleanLine } from '../analysis/log/clean.ts';
import { CUES } from '../analysis/log/cues.ts';

const MAX_LINES = 200;
/** What runners write as the message when the cause is in the body. */
const SAYS_NOTHING =
  /^(?:(?:(?:test|build|runtime|collection) )?(?:fail(?:ed|ure)?|error)\W*$|(?:exit(?:ed)?|failed)(?: with)?(?: (?:error|exit))? (?:code|status):? \d+\W*$|Traceback \(most|=== RUN |File "|self = )/i;
/** pytest marks the lines of the error, and a plain traceback ends with it. */
const PYTHON_ERROR = /^E {2,}\S|^[\w.]*(?:Error|Exception)\b/;
/** Where there is only a test's output, its first line is seldom the error. */
const ERROR_CUES = [CUES.assertion, CUES.diagnostic, CUES.exception, CUES.errorLabel];

/** node:test wraps the error in one of its own, which repeats the message. */
const NODE_WRAPPER = /^\s*\[?Error \[ERR_TEST_FAILURE\].{0,20000}?\n {2}cause: /s;

const squeezed = (text: string) => text.replace(/\s+/g, '');

/** The message and the body, with nothing said twice. */
export function failureText({ message = '', details = '', output = '' }: TestCase): string {
  const body = details.replace(NODE_WRAPPER, '');
  const isNeeded = !SAYS_NOTHING.test(message) && !squeezed(body).includes(squeezed(message).slice(0, 60));
  return [isNeeded ? message : '', body].join('\n').trim() || output.trim() || message;
}

export const linesOf = (text: string): string[] =>
  text
    .split('\n', MAX_LINES)
    .map(cleanLine)
    .filter((line) => line.trim());

/** What went wrong, in one line. */
export function headline(test: TestCase): string {
  const says = (line: string) => !SAYS_NOTHING.test(line.trim());
  const body = linesOf(failureText(test));
  const line =
    linesOf(test.message ?? '')
      .slice(0, 1)
      .find(says) ??
    body.find((line) => PYTHON_ERROR.test(line))?.replace(/^E +/, '') ??
    body.find((line) => !test.details && ERROR_CUES.some((cue) => cue.test(line.trim())) && says(line)) ??
    body.find(says);
  return oneLine(line ?? test.message ?? '');
}

/** The same for two messages that differ only in numbers, ids and folders. */
export const withoutValues = (message: string): string =>
  oneLine(message).replace(/(?<!\S)\S*[/\\]|\b(?:0x)?[\da-f]{6,}\b|\d+/gi, '#');

/** Puts together what has the same key. The largest group comes first. */
export function groupBy<Item>(items: Item[], keyOf: (item: Item) => string): [Item, ...Item[]][] {
  const groups = new Map<string, [Item, ...Item[]]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return [...groups.values()].sort((a, b) => b.length - a.length);
}
