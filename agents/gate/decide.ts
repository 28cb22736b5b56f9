/** Whether a commit may be merged. These are plain functions: all that they know is in their arguments. */

import type { CommitStatus, Finding } from '../../schemas/report.ts';
import type { TestName } from '../../schemas/test-report.ts';
import type { CommitBuild, CommitBuilds } from '../../schemas/tools/gate.ts';
import { counted } from '../../text/wording.ts';
import { code, testId } from '../triage/names.ts';

export type FailedTest = Finding & { test: TestName };

export interface Decision {
  state: CommitStatus['state'];
  /** Why the gate is shut or waits, besides tests that are not excused. */
  reasons: string[];
  unexcused: FailedTest[];
  excused: FailedTest[];
  builds: CommitBuild[];
}

type Rule = (build: CommitBuild) => string | false | undefined;

/** With so many tests out of action, too little was tested. */
const MOST_OUTAGES = { share: 0.5, least: 5 };

const isOfTest = (finding: Finding): finding is FailedTest => finding.test !== undefined;

/** The CI system's own report repeats the uploads' failures, in words of its own. */
function failuresOf({ results }: CommitBuild): FailedTest[] {
  const from = (isUpload: boolean) =>
    results
      .flatMap(({ findings = [], is_upload }) => (is_upload === isUpload ? findings : []))
      .filter(isOfTest);
  const uploaded = from(true);
  const known = new Set(uploaded.map(({ test }) => testId(test)));
  return [...uploaded, ...from(false).filter(({ test }) => !known.has(testId(test)))];
}

export const failedTestsOf = (build: CommitBuild): TestName[] => failuresOf(build).map(({ test }) => test);

const isBeingJudged = ({ results }: CommitBuild) => results.some((each) => each.is_awaited && !each.findings);

const isWhole = (build: CommitBuild) => build.is_complete && !isBeingJudged(build);

function hasUnnamedFailures({ results }: CommitBuild): boolean {
  const uploaded = results.reduce((sum, { is_upload, failed }) => sum + (is_upload ? failed : 0), 0);
  return results.some(
    ({ is_upload, failed, findings = [] }) =>
      failed > Math.max(findings.filter(isOfTest).length, is_upload ? 0 : uploaded),
  );
}

function isMostlyOutage(build: CommitBuild): boolean {
  const outages = failuresOf(build).filter(({ rule }) => rule === 'infrastructure').length;
  return outages >= MOST_OUTAGES.least && outages > (build.total - build.skipped) * MOST_OUTAGES.share;
}

/** Each of these keeps the gate shut, whatever is excused. */
const OBSTACLES: Rule[] = [
  ({ is_aborted }) => is_aborted && 'was cut short',
  ({ results }) => results.flatMap(({ findings = [] }) => findings).find(({ test }) => !test)?.message,
  ({ results }) =>
    results.some(({ passed, findings, is_awaited }) => !passed && !findings && !is_awaited) &&
    'has a failure that the gate has not judged: build it again',
  (build) => isWhole(build) && hasUnnamedFailures(build) && 'has more failed tests than its report names',
  (build) => isWhole(build) && !build.passed && failuresOf(build).length === 0 && 'failed outside its tests',
  ({ lost }) => lost && `lost most of a suite: ${lost.ran} of its usual ${counted(lost.usual, 'test')} ran`,
  ({ missing_suites }) =>
    missing_suites > 0 && `was cut short: ${counted(missing_suites, 'suite')} did not run`,
  ({ not_rerun }) =>
    not_rerun > 0 && `left out ${counted(not_rerun, 'test')} that failed on this commit before`,
  (build) => isWhole(build) && isMostlyOutage(build) && 'lost most of its tests to an outage',
];

const WAITS: Rule[] = [
  ({ is_complete, parts, uploads }) =>
    !is_complete && !!parts && `has sent ${uploads} of ${counted(parts, 'part')}`,
  ({ is_complete }) =>
    !is_complete &&
    'may not be complete: no upload has `parts`, and the CI system has not said that it ended',
  (build) => isBeingJudged(build) && 'is being judged',
];

export const nameOf = ({ job, number }: CommitBuild): string => `${code(job)} #${number}`;

const firstOf = (rules: Rule[], builds: CommitBuild[]): string[] =>
  builds.flatMap((build) => {
    const reason = rules.map((rule) => rule(build)).find(Boolean);
    return reason ? `${nameOf(build)} ${reason}` : [];
  });

export function decide({ builds, awaited_jobs }: CommitBuilds): Decision {
  const failures = builds.flatMap(failuresOf);
  const unexcused = failures.filter(({ severity }) => severity === 'error');
  const facts = { builds, unexcused, excused: failures.filter(({ severity }) => severity !== 'error') };

  const obstacles = firstOf(OBSTACLES, builds);
  if (obstacles.length > 0 || unexcused.length > 0) return { state: 'failure', reasons: obstacles, ...facts };
  const reasons = [
    ...firstOf(WAITS, builds),
    ...awaited_jobs.map((job) => `${code(job)} has not reported on this commit`),
    ...(builds.length === 0 ? ['no build of this commit is known'] : []),
  ];
  return { state: reasons.length > 0 ? 'pending' : 'success', reasons, ...facts };
}
