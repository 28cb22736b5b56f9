import { BadInput } from '../../../schemas/errors.ts';
import type { TestReport } from '../../../schemas/test-report.ts';
import { type Facts, type Reading, reportOf, withRetriesJoined } from './runs.ts';
import { mergeReports, type Outcome } from './tally.ts';
import { count, type Fields, isFields, list, statuses, text } from './values.ts';

const outcomeNamed = statuses({
  passed: ['passed', 'fixed'],
  failed: ['failed', 'regression'],
  skipped: ['skipped'],
});

function outcomeOf({ status, skipped, flakyFailures, errorDetails, errorStackTrace }: Fields): Outcome {
  // A `tree` may have left the status out.
  const implied = errorDetails || errorStackTrace ? 'FAILED' : 'PASSED';
  const outcome = outcomeNamed(status ?? (skipped === true ? 'SKIPPED' : implied));
  return outcome === 'passed' && list(flakyFailures).length > 0 ? 'flaky' : outcome;
}

function factsOf(test: Fields, suite: Fields): Facts {
  const flakes = list(test.flakyFailures);
  const reruns = list(test.rerunFailures).length;
  const printed = ({ stdout, stderr }: Fields) => [stdout, stderr].map(text).filter(Boolean).join('\n');
  return {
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

function read(report: Fields, reading: Reading): TestReport {
  const runs = list(report.suites).flatMap((suite) =>
    withRetriesJoined(
      list(suite.cases).map((test) => ({
        class_name: text(test.className) ?? text(suite.name) ?? '',
        name: text(test.name) ?? '',
        outcome: outcomeOf(test),
        facts: () => factsOf(test, suite),
      })),
      reading,
    ),
  );
  const children = list(list(report.childReports).map(({ result }) => result));
  const found = mergeReports([reportOf(runs), ...children.map((child) => read(child, reading))]);
  const claimed = declared(report);
  return found.total === 0 || (found.failed + found.flaky.length === 0 && claimed.failed > 0)
    ? claimed
    : found;
}

/** The answer of `testReport/api/json`: plain, or with `childReports` for Maven and matrix builds. */
export function readJenkinsReport(json: unknown, reading: Reading): TestReport {
  const isReport =
    isFields(json) &&
    (Array.isArray(json.childReports) ||
      typeof json.failCount === 'number' ||
      list(json.suites).some(({ cases }) => Array.isArray(cases)));
  if (!isReport) throw new BadInput('this JSON is no test report of Jenkins, Jest or CTRF');
  return read(json, reading);
}
