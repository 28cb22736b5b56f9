import type { TestCase } from '../../schemas/test-report.ts';
import type { CommandRun, TestName } from '../../schemas/tools/changes.ts';
import type { ProofRun } from '../../schemas/workings.ts';
import { type Hunk, patchOf } from '../analysis/bisect/hunks.ts';
import { among, failedIn, passedIn, passing, sameAs, selectionOf } from '../analysis/bisect/results.ts';
import { NOT_STARTED, type Outcome, type Trial } from '../analysis/bisect/trials.ts';
import type { Hub } from '../kit/agent.ts';
import { failureText, headline, withoutValues } from '../triage/failure.ts';

/** Each takes the sandbox's whole time limit, so a test that hangs would hold it for hours. */
const MOST_TIMEOUTS = 3;

/** Why a run says nothing about the tests, if it does not. */
function obstacleIn({ install_failed, stopped, exit_code }: CommandRun): string | undefined {
  if (install_failed) return 'the dependencies could not be installed';
  if (stopped) return `the tests reached the sandbox's ${stopped} limit`;
  return NOT_STARTED.includes(exit_code ?? 0) ? 'the test command did not start' : undefined;
}

const whySkipped = (run: CommandRun): string => obstacleIn(run) ?? 'the failing tests did not run';

/** The build's failing tests as the sandbox names them: those that fail there too or, if none does, those that pass. */
function targetsIn({ tests }: CommandRun, reported: TestName[]): TestName[] | undefined {
  const failed = failedIn(tests);
  if (reported.length === 0) return failed.length > 0 ? failed : undefined;
  const same = sameAs(reported, failed);
  return tests && (same.length > 0 ? same : sameAs(reported, passedIn(tests)));
}

/** Runs a build's failing tests at one commit after another. The first run must be at the build's own. */
export class Experiment {
  readonly trials: (Trial & { run: CommandRun })[] = [];
  /** The runs with a patch too. */
  readonly log: ProofRun[] = [];
  /** Those that were refused too. */
  runs = 0;
  #timeouts = 0;
  /** Unset where there are no results test by test, and the exit status decides. */
  targets: TestName[] | undefined;

  constructor(
    private readonly reported: TestName[],
    private readonly hub: Hub,
  ) {}

  at = async (commit: string): Promise<Outcome> => {
    const run = await this.#run(commit, '');
    if (this.trials.length === 0) this.targets = targetsIn(run, this.reported);
    const outcome = this.#outcomeOf(run);
    this.trials.push({ commit, outcome, run });
    this.log.push({ commit, outcome, why: outcome === 'skip' ? whySkipped(run) : undefined });
    return outcome;
  };

  /** `undoing` are hunks of the commit, in reverse. */
  async passesWith(commit: string, undoing: Hunk[], tests: TestName[]): Promise<boolean> {
    const run = await this.#run(commit, patchOf(undoing));
    const passes = this.targets ? passing(tests, run).length === tests.length : run.exit_code === 0;
    const why = !passes && this.#outcomeOf(run) === 'skip' ? whySkipped(run) : undefined;
    const outcome = passes ? 'pass' : why ? 'skip' : 'fail';
    this.log.push({ commit, outcome, why, undone: undoing.map(({ path }) => path) });
    return passes;
  }

  /** The tests that failed in every run at a commit, and passed in every run at its parents. */
  brokenBy(commit: string, parents: string[]): TestName[] {
    const failing = this.#runsAt(commit).reduce(
      (tests, run) => tests.filter(among(failedIn(run.tests))),
      this.targets ?? [],
    );
    return parents.flatMap((parent) => this.#runsAt(parent)).reduce(passing, failing);
  }

  /** The tests that both failed and passed at a commit. */
  flakyAt(commit: string): TestName[] {
    const runs = this.#runsAt(commit);
    const failed = (this.targets ?? []).filter(among(runs.flatMap(({ tests }) => failedIn(tests))));
    return failed.filter(among(runs.flatMap((run) => passing(failed, run))));
  }

  /** Whether a commit fails as one of the build's tests did, and not for want of something in the sandbox. */
  failsLike(commit: string, tests: TestCase[]): boolean {
    const messages = tests.map((test) => withoutValues(headline(test))).filter(Boolean);
    const isTarget = among(this.targets ?? []);
    return this.#runsAt(commit).every((run) => {
      const texts = run.tests?.failures.filter(isTarget).map(failureText) ?? [run.output];
      const lines = texts.flatMap((text) => text.split('\n')).map(withoutValues);
      return messages.some((message) => lines.some((line) => line.includes(message)));
    });
  }

  get isTooSlow(): boolean {
    return this.#timeouts >= MOST_TIMEOUTS;
  }

  /** The first commit that could not be tested, and why. */
  get obstacle(): { commit: string; why: string } | undefined {
    const skipped = this.trials.find(({ outcome }) => outcome === 'skip');
    return skipped && { commit: skipped.commit, why: whySkipped(skipped.run) };
  }

  #runsAt(commit: string): CommandRun[] {
    return this.trials.flatMap((trial) =>
      trial.commit === commit && trial.outcome !== 'skip' ? trial.run : [],
    );
  }

  async #run(rev: string, patch: string): Promise<CommandRun> {
    this.runs++;
    const only = selectionOf(this.targets ?? this.reported);
    const run = await this.hub.call('run_command', { rev, patch, only });
    if (run.stopped === 'time') this.#timeouts++;
    return run;
  }

  #outcomeOf(run: CommandRun): Outcome {
    if (obstacleIn(run)) return 'skip';
    if (!this.targets) return run.exit_code === 0 ? 'pass' : 'fail';
    if (failedIn(run.tests).some(among(this.targets))) return 'fail';
    return passing(this.targets, run).length > 0 ? 'pass' : 'skip';
  }
}
