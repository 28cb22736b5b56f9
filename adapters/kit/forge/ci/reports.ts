import type { TestReport } from '../../../../schemas/test-report.ts';
import { oneLine } from '../../../../text/wording.ts';
import { mergeReports } from '../../reports/tally.ts';
import type { Job, JobReport } from './ci.ts';

const LONGEST_NAME = 100;

const labelled = ({ name, tests }: JobReport): TestReport => ({
  ...tests,
  failures: tests.failures.map((test) => ({ ...test, job: oneLine(name, LONGEST_NAME) })),
});

/**
 * Adds up a run's reports. The jobs of a matrix run the same tests, and a pass in one says nothing of another. So while
 * some job went wrong without saying in which tests, no test is known to have passed.
 */
export function testsOf(reports: JobReport[], jobs: Job[]): TestReport | undefined {
  if (reports.length === 0) return undefined;
  const all = mergeReports(reports.map((report) => (reports.length > 1 ? labelled(report) : report.tests)));
  const troubled = jobs.filter(({ result }) => result !== 'passed');
  const red = reports.filter(({ tests }) => tests.failures.length > 0);
  if (troubled.length <= red.length) return all;
  return { ...all, outcomes: all.outcomes?.map((outcomes) => ({ ...outcomes, passed: [] })) };
}
