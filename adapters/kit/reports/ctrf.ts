import { counted } from '../../../text/wording.ts';
import { brokenSuite, isRed, type Run } from './runs.ts';
import { count, type Fields, fields, fileName, list, statuses, text, texts } from './values.ts';

const outcomeOf = statuses({
  passed: ['passed'],
  failed: ['failed'],
  skipped: ['skipped', 'pending', 'other'],
});

function runOf(test: Fields): Run {
  const outcome = outcomeOf(test.status);
  const attempts = list(test.retryAttempts).filter(({ status }) => status === 'failed');
  const retries = count(test.retries) || attempts.length;
  const isFlaky = outcome === 'passed' && (test.flaky === true || (test.flaky !== false && retries > 0));
  const { message, trace } = isFlaky ? (attempts[0] ?? test) : test;
  return {
    class_name: texts(test.suite).join(' > ') || fileName(text(test.filePath)),
    name: text(test.name) ?? '',
    outcome: isFlaky ? 'flaky' : outcome,
    facts: () => ({
      file: text(test.filePath),
      line: count(test.line) || undefined,
      message: text(message),
      details: text(trace),
      output: texts(test.stdout, test.stderr).join('\n'),
      failed_attempts: retries > 0 ? retries + Number(!isFlaky) : undefined,
    }),
  };
}

/** The `results` of a Common Test Report Format file. */
export function readCtrf({ tests, summary, tool }: Fields): Run[] {
  const runs = list(tests).map(runOf);
  const declared = count(fields(summary).failed);
  if (declared === 0 || runs.some((run) => isRed(run) || run.outcome === 'flaky')) return runs;
  const message = `The report declares ${counted(declared, 'failure')}, but lists none`;
  return [...runs, brokenSuite(text(fields(tool).name) ?? 'Test run', () => ({ message }))];
}
