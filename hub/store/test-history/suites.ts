/** Whether a build ran what it should have. A suite is the tests of one class, or of one file or Go package. */

import type { Build } from './build.ts';
import type { Ledger } from './ledger.ts';

/** A smaller suite loses half of its tests in everyday work. */
const FEWEST_TESTS = 4;
/** A branch that runs only the affected tests is followed back over this many different lists. */
const MOST_LISTS = 20;
const RECENT_RESULTS = 200;
const WITNESSES = { least: 5, most: 10 };

export interface Yardsticks {
  /** Lines of builds, each newest first. The smallest count among them is the usual one. */
  target: Build[][];
  /** For suites that the target does not have. */
  own: Build[];
}

function withOtherLists(builds: Build[]): Build[] {
  const byLists = new Map<string, Build>();
  for (const build of builds.filter(({ lacksParts }) => !lacksParts)) {
    const lists = build.parts
      .flatMap(({ list }) => list?.id ?? [])
      .sort()
      .join();
    if (lists && !byLists.has(lists) && byLists.size < MOST_LISTS) byLists.set(lists, build);
  }
  return [...byLists.values()];
}

/** A suite that is wholly absent is not lost: the build may run only the tests that its change affects. */
export function lostSuite(ledger: Ledger, build: Build, { target, own }: Yardsticks) {
  const lines = target.map(withOtherLists);
  const sizeIn = (suite: string, other: Build | undefined) =>
    (other && ledger.suitesOf(other).get(suite)) ?? [];
  const usualSize = (suite: string) => {
    const sizes = lines.flatMap((line) =>
      sizeIn(
        suite,
        line.find((other) => ledger.suitesOf(other).has(suite)),
      ),
    );
    return sizes.length > 0
      ? Math.min(...sizes)
      : Math.max(0, ...own.flatMap((other) => sizeIn(suite, other)));
  };
  return [...ledger.suitesOf(build)]
    .map(([suite, ran]) => ({ ran, usual: usualSize(suite) }))
    .filter(({ ran, usual }) => usual >= FEWEST_TESTS && ran < usual / 2)
    .sort((a, b) => b.usual - b.ran - (a.usual - a.ran))[0];
}

/** Many runners stop at the first module that fails. That shows as suites missing that no green build does without. */
export function missingSuites(ledger: Ledger, build: Build): number {
  if (build.passed) return 0;
  const own = ledger.suitesOf(build);
  const witnesses = new Map<string, Map<string, number>>();
  for (const other of ledger.buildsWith(ledger.newestResults(RECENT_RESULTS))) {
    if (witnesses.size === WITNESSES.most) break;
    const isGreen = other.isEvidence && other.isComplete && other.passed;
    if (!isGreen || ledger.isMainline(other) || witnesses.has(other.head.line)) continue;
    const suites = ledger.suitesOf(other);
    if ([...suites.keys()].some((suite) => own.has(suite))) witnesses.set(other.head.line, suites);
  }
  const [first, ...others] = witnesses.values();
  if (!first || witnesses.size < WITNESSES.least) return 0;
  return [...first.keys()].filter((suite) => !own.has(suite) && others.every((each) => each.has(suite)))
    .length;
}
