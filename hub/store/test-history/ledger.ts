import { USUAL_MAINLINES } from '../../../schemas/target-branch.ts';
import type { FailureRow, ResultFilter, ResultRow, TestResults } from '../index/test-results.ts';
import { type Build, buildsOf, byJob, laterFirst } from './build.ts';
import { STATES, SUITE_DIGITS, stateIn, testsIn } from './entries.ts';
import type { Hashes } from './hashes.ts';
import type { Part } from './part.ts';

/** How far back a branch is followed, in results, and a test, in failures. */
const LINE_RESULTS = 600;
const TEST_FAILURES = 200;
const REBUILD_RESULTS = 200;
/** TAP names no class, and node:test calls every class "test". */
const NO_SUITES = ['', 'test'];

/** What one test did in one build. */
export interface Run {
  build: Build;
  outcome: 'passed' | 'failed' | 'unlisted';
  /** How it failed, if the report said. A test that passed on a retry has one too. */
  failure?: FailureRow;
  /** How many uploads ran it, as those of a matrix do. */
  times: number;
}

function remember<Key, Value>(cache: Map<Key, Value>, key: Key, make: () => Value): Value {
  if (!cache.has(key)) cache.set(key, make());
  return cache.get(key) as Value;
}

/** One project's builds and their tests' outcomes. It remembers what it reads, so it serves a single question. */
export class Ledger {
  readonly #builds = new Map<number, Build>();
  readonly #lines = new Map<string, Build[][]>();
  readonly #rebuilds = new Map<Build, Build[]>();
  readonly #failures = new Map<string, Map<number, FailureRow>>();
  readonly #runs = new Map<Build[], Map<string, Run[]>>();
  readonly #states = new Map<string, Map<string, string | undefined>>();
  readonly #lists = new Map<string, string | undefined>();
  readonly #suites = new Map<Build, Map<string, number>>();
  readonly #mainlines = new Map<string, boolean>();

  constructor(
    readonly table: TestResults,
    readonly hashes: Hashes,
    private readonly partOf: (row: ResultRow) => Part,
    /** It knows nothing of the results after this `sequence`. */
    readonly through = Number.MAX_SAFE_INTEGER,
  ) {}

  /** Each build is one object, however it was found. */
  builds(filter: ResultFilter): Build[] {
    const through = Math.min(filter.through ?? Infinity, this.through);
    const rows = this.table
      .partsOfBuilds({ ...filter, through })
      .filter(({ sequence }) => sequence <= this.through);
    for (const build of buildsOf(rows.filter(({ sequence }) => !this.#builds.has(sequence)).map(this.partOf)))
      for (const { sequence } of build.parts) this.#builds.set(sequence, build);
    return [...new Set(rows.flatMap(({ sequence }) => this.#builds.get(sequence) ?? []))];
  }

  /** The builds that these results are parts of. */
  buildsWith(sequences: number[]): Build[] {
    const missing = sequences.filter((sequence) => !this.#builds.has(sequence));
    if (missing.length > 0) this.builds({ sequences: missing, limit: missing.length });
    return [...new Set(sequences.flatMap((sequence) => this.#builds.get(sequence) ?? []))];
  }

  /** The `sequence` of each of the project's newest results. */
  newestResults(limit: number): number[] {
    return this.table.newestIn(this.hashes.scope, limit, this.through);
  }

  /** The builds of a branch or pull request that are evidence: for each job, newest first. */
  jobsOf(line: string, through?: number): Build[][] {
    return remember(this.#lines, `${line} ${through}`, () =>
      byJob(
        this.builds({ lines: [line], through, limit: LINE_RESULTS }).filter(
          (build) => build.isEvidence && build.head.line === line,
        ),
      ),
    );
  }

  /** Saves `rebuildsOf` a query for each of these. */
  findRebuilds(builds: Build[]): void {
    const wanted = builds.filter((build) => !this.#rebuilds.has(build));
    if (wanted.length === 0) return;
    const revisions = wanted.flatMap(({ head }) => (head.commit ? this.hashes.revision(head.commit) : []));
    const found = this.builds({ revisions, limit: REBUILD_RESULTS * wanted.length })
      .filter(({ isEvidence }) => isEvidence)
      .sort(laterFirst);
    for (const build of wanted)
      this.#rebuilds.set(
        build,
        found.filter((other) => other.isRebuildOf(build)),
      );
  }

  /** The job's other builds of the very same code, newest first. */
  rebuildsOf(build: Build): Build[] {
    this.findRebuilds([build]);
    return this.#rebuilds.get(build) ?? [];
  }

  /** Whether others build on this line, so that what is broken there is nobody's work in progress. */
  isMainline({ head: { line } }: Build): boolean {
    return remember(
      this.#mainlines,
      line,
      () =>
        ['', ...USUAL_MAINLINES].some((branch) => this.hashes.line({ branch }) === line) ||
        this.table.isTarget(line),
    );
  }

  /** A test's newest failures, by the result that has each. One that stood wins over one that a retry mended. */
  failuresOf(test: string): Map<number, FailureRow> {
    return remember(this.#failures, test, () => {
      const rows = this.table
        .failuresOf(test, TEST_FAILURES, this.through)
        .sort((a, b) => b.retried - a.retried);
      return new Map(rows.map((row) => [row.sequence, row]));
    });
  }

  /** Nothing if the build skipped the test, did not run it, or cannot say. */
  runOf(test: string, build: Build): Run | undefined {
    const known = this.failuresOf(test);
    let failure: FailureRow | undefined;
    let [hasFailed, hasPassed, times] = [false, false, 0];
    for (const part of build.parts) {
      const [row, state] = [known.get(part.sequence), this.#stateIn(part, test)];
      const failed = row ? !row.retried : state === STATES.failed;
      const passed = !failed && (row !== undefined || state === STATES.passed);
      if (row && (!failure || failure.retried > row.retried)) failure = row;
      if ((failed || passed) && build.uploads.includes(part)) times++;
      hasFailed ||= failed;
      hasPassed ||= passed;
    }
    times ||= 1;
    if (hasFailed)
      return { build, outcome: 'failed', failure: failure?.retried ? undefined : failure, times };
    if (hasPassed) return { build, outcome: 'passed', failure, times };
    return this.#mayHaveRunUnlisted(build) ? { build, outcome: 'unlisted', times } : undefined;
  }

  runsOf(test: string, builds: Build[]): Run[] {
    const ofBuilds = remember(this.#runs, builds, () => new Map<string, Run[]>());
    return remember(ofBuilds, test, () =>
      builds.map((build) => this.runOf(test, build)).filter((run) => run !== undefined),
    );
  }

  /** How many tests of each suite ran. A suite whose tests were all skipped has 0. */
  suitesOf(build: Build): Map<string, number> {
    return remember(this.#suites, build, () => {
      const [suites, counted] = [new Map<string, number>(), new Set<string>()];
      for (const part of build.parts) {
        const entries = this.#entriesOf(part);
        for (const [id, hasRun] of entries === undefined ? [] : testsIn(entries, part.list?.changes ?? '')) {
          const suite = id.slice(0, SUITE_DIGITS);
          suites.set(suite, (suites.get(suite) ?? 0) + Number(hasRun && !counted.has(id)));
          if (hasRun) counted.add(id);
        }
      }
      for (const name of NO_SUITES) suites.delete(this.hashes.suite(name));
      return suites;
    });
  }

  #entriesOf({ list }: Part): string | undefined {
    return list && remember(this.#lists, list.id, () => this.table.list(list.id));
  }

  #stateIn(part: Part, test: string): string | undefined {
    if (!part.list) return undefined;
    const inList = remember(this.#states, part.list.id, () => new Map<string, string | undefined>());
    return (
      stateIn(part.list.changes, test) ??
      remember(inList, test, () => stateIn(this.#entriesOf(part) ?? '', test))
    );
  }

  /** It names all of its failures, but not all of its tests. */
  #mayHaveRunUnlisted({ parts, counts }: Build): boolean {
    const listed = parts.filter((part) => this.#entriesOf(part) !== undefined);
    const listedTests = listed.reduce((all, part) => all + (part.counts?.total ?? 0), 0);
    if (listed.length > 0 && listedTests >= counts.total) return false;
    const reports = parts.filter((part) => part.counts);
    return (reports.length > 0 ? reports : parts).every(({ namesFailures }) => namesFailures);
  }
}
