/** Scores a verdict on a failed build. These are plain functions of the evidence; `evidence.ts` gathers it. */

import type { TestResultEvent } from '../../../schemas/events.ts';
import type { Report } from '../../../schemas/report.ts';
import type { Commit } from '../../../schemas/tools/repository.ts';
import { isSameCommit } from '../../../text/wording.ts';
import { type Build, isAfter } from '../../store/test-history/build.ts';
import { makesGood } from '../../store/test-history/flakes.ts';
import type { Ledger } from '../../store/test-history/ledger.ts';
import type { Judgement } from './later.ts';

/** As in triage, the third failure running is no flake. */
const RERUNS_OF_A_BREAK = 2;

export interface FailedBuild {
  event: TestResultEvent;
  report: Report;
  ledger: Ledger;
  build: Build;
}

const blames = ({ verdict }: Report) => verdict === 'new' || verdict === 'proved';
const excuses = ({ verdict }: Report) => verdict === 'flaky' || verdict === 'infrastructure';

const testsOf = ({ event, ledger }: FailedBuild) => (event.tests?.failures ?? []).map(ledger.hashes.test);

/** Whether another build passed all that had failed. A test that it skipped or left out did not pass. */
function mends(failed: FailedBuild, other: Build): boolean {
  const { event, ledger, build } = failed;
  const tests = testsOf(failed);
  if (tests.length === 0 || tests.length < (event.tests?.failed ?? 0)) {
    const [now, then] = [other.counts, build.counts];
    return other.passed && other.isComplete && now.total - now.skipped >= then.total - then.skipped;
  }
  return tests.every((test) => {
    const [now, then] = [ledger.runOf(test, other), ledger.runOf(test, build)];
    return now && then && makesGood(now, then);
  });
}

/** Whether another build failed a test in the same way. */
function repeats({ ledger, build }: FailedBuild, test: string, other: Build): boolean {
  const [now, then] = [ledger.runOf(test, other), ledger.runOf(test, build)];
  return now?.outcome === 'failed' && !!now.failure && now.failure.signature === then?.failure?.signature;
}

export function byProof(
  { event, report }: FailedBuild,
  proof: Report,
  evidence: string,
): Judgement | undefined {
  const right = (why: string): Judgement => ({ grade: 'right', why, evidence });
  const wrong = (why: string): Judgement => ({ grade: 'wrong', why, evidence });
  if (proof.verdict === 'flaky') {
    const why = 'A proof saw the test both pass and fail on the same code.';
    if (blames(report)) return wrong(why);
    return report.verdict === 'flaky' ? right(why) : undefined;
  }
  if (proof.verdict === 'already_broken') {
    const why = 'A proof saw the same failure before the commits under suspicion.';
    if (blames(report)) return wrong(why);
    return report.verdict === 'already_broken' ? right(why) : undefined;
  }
  // Only a build's own proof retracts. The failure may need the build server, which a revert could yet show.
  if (proof.verdict === 'not_reproduced' && blames(report) && evidence === event.trace_id)
    return {
      ...wrong('A proof could not reproduce the failure, and the blame was retracted.'),
      isOpen: true,
    };
  if (proof.verdict !== 'proved') return undefined;
  if (excuses(report)) return wrong('A proof found the commit that breaks the test.');
  if (!blames(report)) return undefined;
  // A fork's commits are not told apart.
  if (event.from_fork) return right('A proof showed that this pull request breaks the test.');
  const [suspect] = report.suspects;
  if (!suspect) return undefined;
  return isSameCommit(suspect.commit, proof.suspects[0]?.commit)
    ? right('A proof showed that the first suspect breaks the test.')
    : wrong('A proof showed that another commit than the first suspect breaks the test.');
}

/** Only the very same code counts: a pass on another commit may be a fix. */
export function byReruns(failed: FailedBuild): Judgement | undefined {
  const { report, ledger, build } = failed;
  const rebuilds = ledger.rebuildsOf(build);
  const reruns = rebuilds.filter((other) => isAfter(other, build));

  const green = reruns.findLast((other) => mends(failed, other));
  if (green && (blames(report) || excuses(report))) {
    const why = 'What had failed passed when the very same code was built again.';
    return { grade: blames(report) ? 'wrong' : 'right', why, evidence: green.head.trace };
  }

  const [latest] = reruns;
  if (report.verdict !== 'flaky' || !latest) return undefined;
  const isBroken = (test: string) =>
    reruns.filter((other) => repeats(failed, test, other)).length >= RERUNS_OF_A_BREAK &&
    ledger.runsOf(test, rebuilds).every(({ outcome }) => outcome === 'failed');
  if (!testsOf(failed).some(isBroken)) return undefined;
  const why = 'The test failed in the same way on two reruns of the very same code, and passed on none.';
  return { grade: 'wrong', why, evidence: latest.head.trace, isOpen: true };
}

/** Gives the commits from one revision, which is left out, to another. */
type ReadLog = (range: { after: string; rev: string }) => Promise<Commit[] | undefined>;

/** A revert counts only if it was all that lay between the failure and its end. */
export async function byRevert(failed: FailedBuild, readLog: ReadLog): Promise<Judgement | undefined> {
  const { report, ledger, build } = failed;
  if (!blames(report) || report.suspects.length === 0) return undefined;

  const job = ledger.jobsOf(build.head.line).find(([newest]) => newest?.head.job === build.head.job) ?? [];
  const later = job.filter((other) => isAfter(other, build)).reverse();
  const at = later.findIndex((other) => mends(failed, other));
  const [red, green] = [later[at - 1] ?? build, later[at]];
  const [after, rev] = [red.head.commit, green?.head.commit];
  if (!green || !after || !rev) return undefined;
  const tests = testsOf(failed);
  const isStillRed = red === build || (tests.length > 0 && tests.every((test) => repeats(failed, test, red)));
  // The target of a pull request may have brought the fix.
  if (!isStillRed || red.head.baseCommit !== green.head.baseCommit) return undefined;

  const [only, another] = (await readLog({ after, rev })) ?? [];
  const reverted = [...(only?.body.matchAll(/^This reverts commit ([0-9a-f]{7,64})/gm) ?? [])];
  if (another || reverted.length !== 1) return undefined;
  const rank = report.suspects.findIndex(({ commit }) => isSameCommit(commit, reverted[0]?.[1]));
  const evidence = green.head.trace;
  if (rank < 0) return undefined;
  return rank === 0
    ? { grade: 'right', why: 'Reverting the first suspect, and nothing else, ended the failure.', evidence }
    : { grade: 'wrong', why: 'Reverting another suspect than the first ended the failure.', evidence };
}
