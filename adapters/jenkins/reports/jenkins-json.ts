import { BadInput } from '../../../schemas/errors.ts';
import type { TestCase, TestReport } from '../../../schemas/test-report.ts';
import { oneLine } from '../../../schemas/text.ts';
import { mergeReports, type Outcome, Tally, type TestName } from './tally.ts';

// Read without Zod, so that `signalbox explain` need not load it.
type Fields = Record<string, unknown>;
const isFields = (value: unknown): value is Fields => typeof value === 'object' && value !== null;
const list = (value: unknown): Fields[] => (Array.isArray(value) ? value.filter(isFields) : []);
const text = (value: unknown) => (typeof value === 'string' ? value : undefined);
const count = (value: unknown) => (Number.isSafeInteger(value) ? Math.max(0, Number(value)) : 0);

const OUTCOMES = new Map<unknown, Outcome>([
  ['PASSED', 'passed'],
  ['FIXED', 'passed'],
  ['SKIPPED', 'skipped'],
  ['FAILED', 'failed'],
  ['REGRESSION', 'failed'],
]);

function outcomeOf({ status, skipped, flakyFailures, errorDetails, errorStackTrace }: Fields): Outcome {
  // A `tree` may have left the status out.
  const implied = errorDetails || errorStackTrace ? 'FAILED' : 'PASSED';
  const outcome = OUTCOMES.get(status ?? (skipped === true ? 'SKIPPED' : implied));
  if (!outcome) throw new BadInput(`a test has the unknown status ${oneLine(JSON.stringify(status), 40)}`);
  return outcome === 'passed' && list(flakyFailures).length > 0 ? 'flaky' : outcome;
}

const nameOf = (test: Fields, suite: Fields): TestName => ({
  class_name: text(test.className) ?? text(suite.name) ?? '',
  name: text(test.name) ?? '',
});

function describe(test: Fields, suite: Fields): TestCase {
  const flakes = list(test.flakyFailures);
  const reruns = list(test.rerunFailures).length;
  const printed = ({ stdout, stderr }: Fields) => [stdout, stderr].map(text).filter(Boolean).join('\n');
  return {
    ...nameOf(test, suite),
    message: text(test.errorDetails) ?? text(flakes[0]?.message),
    details: text(test.errorStackTrace) ?? text(flakes[0]?.stackTrace),
    output: printed(test) || printed(suite),
    failed_attempts: reruns > 0 ? reruns + 1 : flakes.length || undefined,
    age: count(test.age) || undefined,
  };
}

/** Of a report that lists no cases, or none of its failures, its own counts are all that is known. */
function declared({ failCount, skipCount, passCount, totalCount }: Fields): TestReport {
  const [failed, skipped] = [count(failCount), count(skipCount)];
  const total = Math.max(count(totalCount), failed + skipped + count(passCount));
  return { total, failed, skipped, failures: [], flaky: [] };
}

function read(report: Fields): TestReport {
  const tally = new Tally();
  for (const suite of list(report.suites))
    for (const test of list(suite.cases))
      tally.count(nameOf(test, suite), outcomeOf(test), () => describe(test, suite));
  const children = list(list(report.childReports).map(({ result }) => result)).map(read);
  const found = mergeReports([tally.report, ...children]);
  const claimed = declared(report);
  return found.total === 0 || (found.failed === 0 && claimed.failed > 0) ? claimed : found;
}

/** The answer of `testReport/api/json`: plain, or with `childReports` for Maven and matrix builds. */
export function readJenkinsReport(json: unknown): TestReport {
  const isReport =
    isFields(json) &&
    (Array.isArray(json.childReports) ||
      typeof json.failCount === 'number' ||
      list(json.suites).some(({ cases }) => Array.isArray(cases)));
  if (!isReport)
    throw new BadInput('this JSON is not a Jenkins test report: it has no suites or childReports');
  return read(json);
}
