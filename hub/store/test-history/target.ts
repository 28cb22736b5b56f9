import type { References } from '../../../schemas/events.ts';
import { targetBranchesOf } from '../../../schemas/target-branch.ts';
import { isSameCommit } from '../../../text/wording.ts';
import type { Build } from './build.ts';
import type { Ledger } from './ledger.ts';

const BASE_RESULTS = 200;

/** The branch that a change is meant for. Every list of builds has the newest first. */
export interface Target {
  branch: string;
  jobs: {
    latest: Build[];
    /** Those of code that the change contains, if one is known. */
    base?: Build[];
  }[];
  /** Whatever the change's base broke, no build has shown yet. */
  isBaseUntested: boolean;
}

function jobsAround(ledger: Ledger, line: string, base: string[]): Target['jobs'] {
  const isInBase = ({ head }: Build) => base.some((commit) => isSameCommit(commit, head.commit));
  const fromBase = (builds: Build[] = []) =>
    builds.some(isInBase) ? builds.slice(builds.findIndex(isInBase)) : undefined;

  /** A stale branch's base may lie further back than a branch is usually followed. */
  const aroundBase = () => {
    const builds = ledger.builds({ revisions: base.map(ledger.hashes.revision), limit: BASE_RESULTS });
    const sequences = builds.flatMap(({ head }) => (head.line === line ? head.sequence : []));
    return sequences.length > 0 ? ledger.jobsOf(line, Math.max(...sequences)) : [];
  };
  const jobs = ledger.jobsOf(line);
  const older = base.length === 0 || jobs.every((builds) => builds.some(isInBase)) ? [] : aroundBase();
  return jobs.map((latest) => ({
    latest,
    base: fromBase(latest) ?? fromBase(older.find(([build]) => build?.head.job === latest[0]?.head.job)),
  }));
}

/** `base` is the commit at which the change left its target, and those before it. */
export function readTarget(ledger: Ledger, refs: References, base: string[]): Target | undefined {
  for (const branch of targetBranchesOf(refs)) {
    const jobs = jobsAround(ledger, ledger.hashes.line({ branch }), base);
    if (jobs.length === 0) continue;

    const placed = jobs.filter((job) => job.base);
    const isTested = placed.some(({ latest, base: [atBase] = [] }) =>
      [atBase, ...latest].some(
        (build) =>
          build &&
          !build.lacksParts &&
          (isSameCommit(build.head.commit, base[0]) || build.number > (atBase?.number ?? 0)),
      ),
    );
    return { branch, jobs, isBaseUntested: placed.length > 0 && !isTested };
  }
  return undefined;
}
