import type { TestResultEvent } from '../../../schemas/events.ts';
import type { TestCase } from '../../../schemas/test-report.ts';
import type { FailureHistory, TestHistory, WholeBuild } from '../../../schemas/tools/test-history.ts';
import { type Build, inOrder, isAfter, laterFirst, wholeOf } from './build.ts';
import { type FailedRun, failedRunsOf, makesGood, REMEMBERED_MS } from './flakes.ts';
import type { Ledger } from './ledger.ts';
import { buildAt, streaksOf } from './streaks.ts';
import { readTarget, type Target } from './target.ts';

const OWN_RESULTS = 600;
/** A test that has not run for this many builds has been removed. */
const AWAITED_FOR_BUILDS = 5;
const NAMED_NOT_RUN = 10;

export interface Question {
  event: TestResultEvent;
  base: string[];
  build: Build;
  /** Whether the trace of another part has its report. */
  isTriaged(trace: string): boolean;
}

interface Surroundings extends Question {
  ledger: Ledger;
  /** The job's earlier builds of the same branch or pull request that are evidence, newest first. */
  own: Build[];
  target: Target | undefined;
  triagedParts: number[];
}

const ended = ({ number, passed }: Build) => ({ number, passed });

/** A build that names no branch is taken for one of the job's usual branch. */
export function earlierBuilds(ledger: Ledger, build: Build): Build[] {
  const { head } = build;
  const nameless = ledger.hashes.line({});
  const lines = head.line === nameless ? undefined : [head.line, ...(head.isPullRequest ? [] : [nameless])];
  return inOrder(
    ledger
      .builds({ job: head.job, lines, limit: OWN_RESULTS })
      .filter((other) => isAfter(build, other))
      .filter(({ head: other }) => (lines ? lines.includes(other.line) : !other.isPullRequest)),
  );
}

/** The tests that were left failing, and that this build has not run. A fork's own builds count here. */
function notRun(ledger: Ledger, build: Build): WholeBuild['not_run'] {
  const earlier = earlierBuilds(ledger, build).slice(0, AWAITED_FOR_BUILDS);
  const builds = [
    build,
    ...earlier.slice(0, earlier.findIndex(({ isComplete }) => isComplete) + 1 || undefined),
  ];
  const failures = ledger.table.failuresIn(
    builds.flatMap(({ parts }) => parts.map(({ sequence }) => sequence)),
  );
  const left = [...new Set(failures.map(({ test }) => test))].flatMap((test) => {
    const [latest] = ledger.runsOf(test, builds);
    return latest?.outcome === 'failed' && latest.build !== build
      ? { test, number: latest.build.number }
      : [];
  });
  if (left.length === 0) return undefined;
  return {
    tests: left.length,
    failed_in: Math.max(...left.map(({ number }) => number)),
    ids: left.slice(0, NAMED_NOT_RUN).map(({ test }) => test),
  };
}

function elsewhere(
  failedRuns: FailedRun[],
  numbers: string,
  { ledger, build }: Surroundings,
): FailureHistory['elsewhere'] {
  const others = failedRuns.filter(
    (other) => other.build.head.job !== build.head.job || laterFirst(other.build, build) !== 0,
  );
  const onMainline = others.filter((other) => ledger.isMainline(other.build));
  // A change may have made the test flaky itself, so its own earlier commits cannot speak for it.
  const inChanges = others.filter(
    (other) => !ledger.isMainline(other.build) && other.build.head.line !== build.head.line,
  );
  const changesOf = (some: FailedRun[]) => new Set(some.map((other) => other.build.head.line)).size;
  const values = [...onMainline, ...inChanges].flatMap(({ flake, failure }) =>
    flake ? failure.numbers : [],
  );
  return {
    flaked_on_mainline: onMainline.filter(({ flake }) => flake && flake !== 'came_and_went').length,
    came_and_went: onMainline.filter(({ flake }) => flake === 'came_and_went').length,
    flaked_in_changes: changesOf(inChanges.filter(({ flake }) => flake)),
    failed_in_changes: changesOf(inChanges),
    had_these_values: values.includes(numbers),
    values: values.length > 1 && new Set(values).size === 1 ? values[0] : undefined,
  };
}

function historyOf(failed: TestCase, around: Surroundings): FailureHistory {
  const { ledger, build, own, target, triagedParts } = around;
  const test = ledger.hashes.test(failed);
  const { signature, numbers } = ledger.hashes.failure(failed);
  const here = { build, times: ledger.runOf(test, build)?.times ?? 1 };
  const streaksIn = (builds: Build[]) => streaksOf(ledger.runsOf(test, builds));
  return {
    signature,
    values: numbers,
    is_reported: triagedParts.some((sequence) => ledger.failuresOf(test).get(sequence)?.retried === 0),
    same_code: ledger
      .runsOf(test, ledger.rebuildsOf(build))
      .filter((run) => run.outcome === 'failed' || makesGood(run, here))
      .map((run) => ({ number: run.build.number, passed: run.outcome !== 'failed' })),
    own: streaksIn(own),
    target: (target?.jobs ?? [])
      .map(({ latest, base }) => ({ latest: streaksIn(latest), base: base && streaksIn(base) }))
      .filter(({ latest, base }) => latest.length > 0 || base?.length),
    elsewhere: elsewhere(
      failedRunsOf(ledger, test, build.head.time - REMEMBERED_MS, signature),
      numbers,
      around,
    ),
  };
}

/** Where to look for the cause from. What an earlier commit of a pull request broke is still its doing. */
function lastGood(
  { event, ledger, build, own }: Surroundings,
  histories: FailureHistory[],
): Build | undefined {
  const tests = (event.tests?.failures ?? []).map(ledger.hashes.test);
  if (tests.length === 0) return own.find(({ passed, lacksParts }) => passed && !lacksParts);
  const fresh = tests.filter((_, index) => histories[index]?.own[0]?.outcome !== 'failed');
  const wanted = build.head.isPullRequest || fresh.length === 0 ? tests : fresh;
  const isGood = (earlier: Build) => (test: string) => {
    const outcome = ledger.runOf(test, earlier)?.outcome;
    return outcome !== undefined && outcome !== 'failed';
  };
  // A test that this change adds has passed nowhere.
  const known = wanted.filter((test) => own.some((earlier) => ledger.runOf(test, earlier)));
  return own.find((earlier) => (known.length > 0 ? known.every(isGood(earlier)) : earlier.passed));
}

/** What `test_history` says. A green result is asked only about its own build. */
export function answer(ledger: Ledger, question: Question): TestHistory {
  const { event, base, build, isTriaged } = question;
  const triaged = build.parts.filter(({ trace }) => trace !== event.trace_id && isTriaged(trace));
  const triagedParts = triaged.map(({ sequence }) => sequence);
  const whole: WholeBuild = {
    ...wholeOf(build),
    has_reported_failures: ledger.table.failuresIn(triagedParts).some(({ retried }) => !retried),
    not_run: notRun(ledger, build),
  };
  if (event.result !== 'failed') return { build: whole, failures: [], same_code: [] };

  const own = earlierBuilds(ledger, build).filter(({ isEvidence }) => isEvidence);
  const target = readTarget(ledger, event.refs, base);
  const around = { ...question, ledger, own, target, triagedParts };
  const failures = (event.tests?.failures ?? []).map((test) => historyOf(test, around));
  const good = lastGood(around, failures);
  /** A build that is green so far may yet fail. */
  const isSettled = ({ passed, lacksParts }: Build) => !passed || !lacksParts;
  const newest = (builds: Build[] = []) => builds.filter(isSettled).slice(0, 1).map(ended);
  return {
    build: whole,
    failures,
    same_code: ledger
      .rebuildsOf(build)
      .filter(
        (other) => !other.passed || other.isComplete || other.counts.total >= Math.max(1, build.counts.total),
      )
      .filter(isSettled)
      .map(ended),
    last_good: good && buildAt(good),
    target: target && {
      branch: target.branch,
      latest: target.jobs.flatMap((job) => newest(job.latest)),
      base: target.jobs.flatMap((job) => newest(job.base)),
      is_base_untested: target.isBaseUntested,
    },
  };
}
