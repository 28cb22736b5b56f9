import { clipMiddle } from '../../agents/analysis/log/clean.ts';
import type { Explanation } from '../../agents/analysis/log/index.ts';
import type { Row } from '../../agents/analysis/log/rows.ts';
import { groupBy, headline, linesOf, withoutValues } from '../../agents/triage/failure.ts';
import { testName } from '../../agents/triage/names.ts';
import type { TestCase, TestReport } from '../../schemas/test-report.ts';
import { counted, oneLine } from '../../text/wording.ts';
import { paint, printable } from '../terminal/output.ts';

const LINE_CHARS = 200;
const CAUSE_CHARS = 300;
const MAX_LINES = 30;
const MAX_CAUSES = 10;
const MAX_NAMES = 3;
const MAX_MESSAGE_LINES = 4;

const heading = (file: string, answer: string) => paint('bold', printable(`${file}: ${answer}`));

/** A line that ends with a colon goes on below. */
function sentenceOf(cause: Row, passage: Row[]): string {
  const next =
    cause.text.endsWith(':') &&
    passage.find(({ number }) => number > cause.number && number <= cause.number + 2);
  return clipMiddle(
    [cause, next || []]
      .flat()
      .map(({ text }) => text.trim())
      .join(' '),
    CAUSE_CHARS,
  );
}

/** The cause, then the likeliest lines with the passage marked, then whether to try again. */
export function showLog(file: string, { cause, lines, passage, trouble }: Explanation): string {
  if (lines.length === 0) return heading(file, 'The log has nothing to explain.');
  const answer = cause
    ? sentenceOf(cause, passage)
    : 'No line clearly names an error. The failed step ended like this:';
  const advice = trouble
    ? [`${trouble.reason} (line ${trouble.number}), so a re-run would likely pass.`]
    : [];
  const marked = new Set(passage.map(({ number }) => number));
  const others = lines
    .filter(({ number, isKey }) => isKey && !marked.has(number))
    .sort((a, b) => a.rank - b.rank);
  const rows = [...passage, ...others].slice(0, MAX_LINES).sort((a, b) => a.number - b.number);
  const width = String(rows.at(-1)?.number).length;
  const shown = rows.map(({ number, text }) => {
    const words = printable(marked.has(number) ? text : clipMiddle(text, LINE_CHARS));
    const place = paint('dim', String(number).padStart(width));
    return marked.has(number) ? `> ${place}  ${paint('red', words)}` : `  ${place}  ${words}`;
  });
  return [heading(file, answer), ...shown, ...advice].join('\n');
}

function names(tests: TestCase[]): string[] {
  const more = tests.length > MAX_NAMES ? [`and ${tests.length - MAX_NAMES} more`] : [];
  return [...tests.slice(0, MAX_NAMES).map(testName), ...more].map((name) => `    ${printable(name)}`);
}

/** A message's further lines hold the values that were compared, or the test's other failures. */
function messageOf(test: TestCase): string[] {
  const first = headline(test) || 'No message';
  const [own, ...more] = linesOf(test.message ?? '').map((line) => oneLine(line));
  return own === first ? [first, ...more].slice(0, MAX_MESSAGE_LINES) : [first];
}

export function showReport(file: string, { total, failed, skipped, failures, flaky }: TestReport): string {
  const causes = groupBy(failures, (test) => withoutValues(headline(test)));
  const broken = failures.filter(({ name }) => name === '<init>').length;
  const outside = broken > 0 ? `, and ${counted(broken, 'failure')} outside the tests` : '';
  const others = causes.length - MAX_CAUSES;
  return [
    heading(file, `${counted(total, 'test')}, ${failed} failed, ${skipped} skipped${outside}`),
    ...causes
      .slice(0, MAX_CAUSES)
      .flatMap((tests) => [
        ...messageOf(tests[0]).map((line) => `  ${paint('red', printable(line))}`),
        ...names(tests),
      ]),
    ...(others > 0 ? [`  and ${counted(others, 'other cause')}; --json lists them`] : []),
    ...(flaky.length > 0 ? [`  ${paint('yellow', 'Passed only on a rerun')}`, ...names(flaky)] : []),
  ].join('\n');
}
