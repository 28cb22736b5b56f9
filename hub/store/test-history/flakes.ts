/** The one rule for flakiness. Triage and the console both count what this file finds. */

import type { FailureRow } from '../index/test-results.ts';
import { type Build, isAfter } from './build.ts';
import type { Ledger, Run } from './ledger.ts';

/** Older failures say little about a test as it is now. */
export const REMEMBERED_MS = 30 * 86_400_000;
/** Once is a break and its fix. */
const MIN_COMINGS_AND_GOINGS = 2;

/** A failure in some build, and what shows that the code was not its cause. */
export interface FailedRun {
  build: Build;
  failure: FailureRow;
  flake?: 'retried' | 'contradicted' | 'came_and_went';
}

/** Whether a rebuild passed all that had failed. With no list of tests, it must be green and have run as many. */
export function makesGood(rebuilt: Run, failed: Pick<Run, 'build' | 'times'>): boolean {
  if (rebuilt.outcome !== 'unlisted') return rebuilt.outcome === 'passed' && rebuilt.times >= failed.times;
  const [now, then] = [rebuilt.build.counts, failed.build.counts];
  return rebuilt.build.passed && now.total >= Math.max(1, then.total) && now.skipped <= then.skipped;
}

/** Passing and failing on the same code is flakiness, unless it has failed ever since: then the world changed. */
function isContradicted(ledger: Ledger, test: string, run: Run): boolean {
  const rebuilds = ledger.runsOf(test, ledger.rebuildsOf(run.build));
  const pass = rebuilds.find((rebuilt) => makesGood(rebuilt, run))?.build;
  if (pass === undefined) return false;
  return (
    isAfter(pass, run.build) ||
    !rebuilds.some(({ outcome, build }) => outcome === 'failed' && isAfter(build, pass))
  );
}

/** The builds in which a test failed between two passes. */
const loneFailuresIn = (runs: Run[]): Build[] =>
  runs
    .filter(
      ({ outcome }, index) =>
        outcome === 'failed' &&
        runs[index - 1]?.outcome === 'passed' &&
        runs[index + 1]?.outcome === 'passed',
    )
    .map(({ build }) => build);

/** A test's failures since a time, newest first and one for each build. `signature` keeps to one kind of them. */
export function failedRunsOf(ledger: Ledger, test: string, since: number, signature?: string): FailedRun[] {
  const rows = [...ledger.failuresOf(test).values()].filter(
    (row) => !signature || row.signature === signature,
  );
  const builds = ledger
    .buildsWith(rows.map(({ sequence }) => sequence).sort((a, b) => b - a))
    .filter((build) => build.isEvidence && build.head.time >= since);

  ledger.findRebuilds(builds);

  // In a pull request, breaking a test and mending it is everyday work.
  const mainlines = new Set(builds.filter((build) => ledger.isMainline(build)).map(({ head }) => head.line));
  const lone = new Set(
    [...mainlines]
      .flatMap((line) => ledger.jobsOf(line))
      .flatMap((job) => loneFailuresIn(ledger.runsOf(test, job))),
  );

  return builds.flatMap((build): FailedRun | [] => {
    const run = ledger.runOf(test, build);
    if (!run?.failure || (signature && run.failure.signature !== signature)) return [];
    const failed = { build, failure: run.failure };
    if (run.outcome === 'passed') return { ...failed, flake: 'retried' };
    const showed = build.parts.map(({ reruns }) => reruns?.[test]).find(Boolean);
    if (showed === 'flaky' || isContradicted(ledger, test, run)) return { ...failed, flake: 'contradicted' };
    // A break that is reverted at once comes and goes too.
    return lone.has(build) && showed !== 'broken' ? { ...failed, flake: 'came_and_went' } : failed;
  });
}

/** The failed runs that show a test to be flaky. */
export function flakesAmong(failedRuns: FailedRun[]): FailedRun[] {
  const isRepeated = ({ failure }: FailedRun) =>
    failedRuns.filter((other) => other.flake && other.failure.signature === failure.signature).length >=
    MIN_COMINGS_AND_GOINGS;
  return failedRuns.filter((failed) =>
    failed.flake === 'came_and_went' ? isRepeated(failed) : failed.flake !== undefined,
  );
}
