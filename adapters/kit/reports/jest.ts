import { brokenSuite, isRed, type Run } from './runs.ts';
import { count, type Fields, fields, fileName, list, statuses, text, texts } from './values.ts';

const outcomeOf = statuses({
  passed: ['passed'],
  failed: ['failed'],
  skipped: ['pending', 'skipped', 'todo', 'disabled'],
});
const SUITE_FAILED = /Test suite failed to run\S*/;

function runOf(test: Fields, file: string | undefined): Run {
  const outcome = outcomeOf(test.status);
  const errors = texts(test.failureMessages, test.retryReasons);
  // Jest counts the attempts. Vitest keeps the errors of those that failed.
  const retries = Math.max(count(test.invocations) - 1, outcome === 'passed' ? errors.length : 0);
  return {
    class_name: fileName(file),
    name: texts(test.ancestorTitles, test.title ?? test.fullName).join(' › '),
    outcome: outcome === 'passed' && retries > 0 ? 'flaky' : outcome,
    facts: () => ({
      file,
      line: count(fields(test.location).line) || undefined,
      message: errors[0]?.split('\n    at ', 1)[0],
      details: [...new Set(errors)].join('\n'),
      failed_attempts: retries > 0 ? retries + Number(outcome === 'failed') : undefined,
    }),
  };
}

function runsIn(suite: Fields): Run[] {
  const file = text(suite.name ?? suite.testFilePath);
  const runs = list(suite.assertionResults ?? suite.testResults).map((test) => runOf(test, file));
  const message = text(suite.message ?? suite.failureMessage) ?? '';
  const [, ownError] = message.split(SUITE_FAILED);
  if (ownError === undefined && (suite.status !== 'failed' || runs.some(isRed))) return runs;
  return [...runs, brokenSuite(fileName(file), () => ({ file, details: ownError ?? message }))];
}

/** What `jest --json` and Vitest's JSON reporter write. */
export function readJest(report: Fields): Run[] {
  const runs = list(report.testResults).flatMap(runsIn);
  const message = report.wasInterrupted
    ? 'The run was interrupted'
    : report.success === false && !runs.some(isRed) && 'The run failed, although no test did';
  return message ? [...runs, brokenSuite('Test run', () => ({ message }))] : runs;
}
