/** What became of a test after some moment. */

import type { Hindsight } from '../../../schemas/api/gate.ts';
import { USUAL_MAINLINES } from '../../../schemas/target-branch.ts';
import { type Build, isAfter } from './build.ts';
import { makesGood } from './flakes.ts';
import type { Ledger, Run } from './ledger.ts';

/** As in triage: a flaky test fails twice running now and then. */
const BROKEN_AFTER = 3;
/** A change that was passed is merged within this time, or built again. */
const MERGED_WITHIN_MS = 7 * 86_400_000;

/** How many builds have passed the test at the first try since it last failed, and since a time. `builds` has the newest first. */
export function cleanRuns(ledger: Ledger, test: string, builds: Build[], since: number): number {
  const runs = ledger
    .runsOf(test, builds)
    .filter(({ build, outcome }) => build.isEvidence && build.head.time > since && outcome !== 'unlisted');
  const unclean = runs.findIndex(({ outcome, failure }) => outcome === 'failed' || failure);
  return unclean < 0 ? runs.length : unclean;
}

/** What came of a test's failure in a build, on its own branch and then on the one that it was meant for. */
export function hindsight(ledger: Ledger, test: string, build: Build, target?: string): Hindsight {
  const failed = ledger.runOf(test, build);
  const signature = failed?.failure?.signature;
  if (!failed || !signature) return 'unknown';
  if (ledger.runsOf(test, ledger.rebuildsOf(build)).some((run) => makesGood(run, failed))) return 'passed';

  const isAlike = (run: Run | undefined) => run?.outcome === 'failed' && run.failure?.signature === signature;
  const beginsBreak = (runs: Run[], from: number, length = BROKEN_AFTER) =>
    Array.from({ length }, (_, index) => runs[from + index]).every(isAlike);
  const oldestFirst = (builds: Build[], isLater: (other: Build) => boolean) =>
    ledger
      .runsOf(test, builds)
      .filter((run) => isLater(run.build))
      .reverse();

  const job = ledger.jobsOf(build.head.line).find(([newest]) => newest?.head.job === build.head.job) ?? [];
  const own = oldestFirst(job, (other) => isAfter(other, build));
  if (beginsBreak(own, 0, BROKEN_AFTER - 1)) return 'kept_failing';
  if (own.some(({ outcome }) => outcome === 'passed')) return 'passed';
  if (ledger.isMainline(build)) return 'unknown';

  const breaks = (target ? [target] : USUAL_MAINLINES)
    .flatMap((branch) => ledger.jobsOf(ledger.hashes.line({ branch })))
    .map((builds) => oldestFirst(builds, ({ head }) => head.time >= build.head.time))
    .some((runs) =>
      runs.some(
        (run, index) => run.build.head.time < build.head.time + MERGED_WITHIN_MS && beginsBreak(runs, index),
      ),
    );
  return breaks ? 'broke_mainline' : 'unknown';
}
