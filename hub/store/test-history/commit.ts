import type { References } from '../../../schemas/events.ts';
import type { CommitBuild } from '../../../schemas/tools/gate.ts';
import { isSameCommit } from '../../../text/wording.ts';
import { earlierBuilds } from './answer.ts';
import { type Build, byJob, laterFirst } from './build.ts';
import type { Ledger } from './ledger.ts';
import { lostSuite, missingSuites, type Yardsticks } from './suites.ts';
import { readTarget, type Target } from './target.ts';

const COMMIT_RESULTS = 2000;
const LINE_RESULTS = 600;
/** A job that has not reported for this many commits has been removed. */
const AWAITED_FOR_COMMITS = 5;

export interface CommitHistory {
  builds: { build: Build; gaps: Pick<CommitBuild, 'lost' | 'missing_suites' | 'not_rerun'> }[];
  /** The last build of each job that has yet to report on the commit. */
  awaited: Build[];
}

function yardsticksFor(ledger: Ledger, build: Build, target: Target | undefined): Yardsticks {
  const jobs = target?.jobs ?? [];
  const same = jobs.filter(({ latest }) => latest[0]?.head.job === build.head.job);
  const earlier = earlierBuilds(ledger, build).filter(({ isEvidence }) => isEvidence);
  const before = earlier.find(({ head }) => !isSameCommit(head.commit, build.head.commit));
  return {
    target: (same.length > 0 ? same : jobs).flatMap(({ latest, base }) => (base ? [latest, base] : [latest])),
    // A change is free to reshape the suites that it has added itself.
    own: [...ledger.rebuildsOf(build), ...(before && !target ? [before] : [])],
  };
}

/** A rebuild that leaves a failed test out has not made up for it. */
function notRerun(ledger: Ledger, build: Build): number {
  const rebuilds = ledger.rebuildsOf(build);
  const failures = ledger.table.failuresIn(
    rebuilds.flatMap(({ parts }) => parts.map(({ sequence }) => sequence)),
  );
  return [...new Set(failures.map(({ test }) => test))].filter(
    (test) => ledger.runsOf(test, rebuilds)[0]?.outcome === 'failed' && !ledger.runOf(test, build),
  ).length;
}

/** The jobs that built the change's previous commit, or that a recent one left red. A mainline's commits differ in theirs. */
function awaitedJobs(ledger: Ledger, builds: Build[]): Build[] {
  const reported = new Set(builds.map(({ head }) => head.job));
  const lines = new Set(builds.filter((build) => !ledger.isMainline(build)).map(({ head }) => head.line));
  const begun = Math.min(...builds.map(({ parts }) => parts[0].sequence));
  return [...lines].flatMap((line) => {
    const earlier = ledger
      .builds({ lines: [line], through: begun - 1, limit: LINE_RESULTS })
      .filter(({ head }) => head.line === line && head.commit);
    const commits = [...new Set(earlier.map(({ head }) => head.commit))].reverse();
    return byJob(earlier).flatMap(([last]) => {
      if (!last || reported.has(last.head.job)) return [];
      return commits.indexOf(last.head.commit) < (last.passed ? 1 : AWAITED_FOR_COMMITS) ? last : [];
    });
  });
}

/** A job that builds a commit both on its branch and merged into its target has tested two things, and both count. */
function newestBuilds(ledger: Ledger, commit: string): Build[] {
  const all = ledger
    .builds({ revisions: [ledger.hashes.revision(commit)], limit: COMMIT_RESULTS })
    .filter(({ head }) => isSameCommit(head.commit, commit))
    .sort((a, b) => laterFirst(b, a));
  return [...new Map(all.map((build) => [`${build.head.job} ${build.head.line}`, build])).values()];
}

export function commitHistory(ledger: Ledger, refs: References, base: string[]): CommitHistory {
  const builds = refs.commit ? newestBuilds(ledger, refs.commit) : [];
  const target = readTarget(ledger, refs, base);
  const gapsOf = (build: Build) =>
    build.isComplete
      ? {
          lost: lostSuite(ledger, build, yardsticksFor(ledger, build, target)),
          missing_suites: missingSuites(ledger, build),
          not_rerun: notRerun(ledger, build),
        }
      : { missing_suites: 0, not_rerun: 0 };
  return {
    builds: builds.map((build) => ({ build, gaps: gapsOf(build) })),
    awaited: awaitedJobs(ledger, builds),
  };
}
