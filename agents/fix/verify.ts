import { messageOf, Refused } from '../../schemas/errors.ts';
import { type CommandRun, concernsAbout, extentOf, type TestName } from '../../schemas/tools/changes.ts';
import { hunksOf, patchOf } from '../analysis/bisect/hunks.ts';
import { narrow } from '../analysis/bisect/narrow.ts';
import { among, failedIn, passedIn, passing, selectionOf, without } from '../analysis/bisect/results.ts';
import type { Hub } from '../kit/agent.ts';
import { unlessRefused } from '../kit/optional.ts';
import { type Attempt, type Failure, type Idea, type Judgement, troubleIn } from './attempt.ts';

/**
 * Fresh runs on each side, once a patch looks right. Chance fails four runs and passes four others
 * at most once in 256 times, however flaky the test.
 */
export const REPEATS = 4;
const MOST_NARROWING_RUNS = 8;

/** What one run of all the tests shows of a patch. */
interface Look {
  patch: string;
  run: CommandRun;
  fixed: TestName[];
  unrelated: TestName[];
  /** Whether the failure is gone, whatever else the patch does. */
  helps: boolean;
  broken: TestName[];
}

/** With no tests to go by: it succeeded, or it got as far as tests and only unrelated ones failed. */
function succeeds({ exit_code, tests }: CommandRun, unrelated: TestName[]): boolean {
  const failed = failedIn(tests);
  return (
    exit_code === 0 ||
    (failed.length > 0 && without(failed, unrelated).length === 0 && passedIn(tests).length > 0)
  );
}

/** Judges patches by running the tests, test by test against the unpatched commit. */
class Verifier {
  constructor(
    private readonly failure: Failure,
    private readonly hub: Hub,
  ) {}

  async look(patch: string): Promise<Look> {
    const { run: unpatched, targets, before } = this.failure;
    const run = await this.#run(patch);
    const fixed = passing(targets, run);
    const failed = failedIn(run.tests);
    const hasChanged = targets.length > 0 ? fixed.length > 0 : run.exit_code === 0 || run.tests !== undefined;
    if (!hasChanged) return { patch, run, fixed, unrelated: [], helps: false, broken: [] };

    const wasPassing = passedIn(unpatched.tests);
    let unrelated = failed.filter(among(without(failedIn(unpatched.tests), targets)));
    const doubtful = without(failed, [...unrelated, ...wasPassing]);
    if (doubtful.length > 0 && before) {
      const earlier = await unlessRefused(this.hub.call('run_command', { rev: before }));
      unrelated = [...unrelated, ...doubtful.filter(among(failedIn(earlier?.tests)))];
    }
    const isExplained = run.exit_code === 0 || failed.length > 0;
    const helps = targets.length > 0 ? without(targets, [...fixed, ...unrelated]).length === 0 : isExplained;
    const suspicious = [
      ...without(doubtful, [...unrelated, ...targets]),
      ...without(wasPassing, passedIn(run.tests)),
    ];
    const broken = helps ? await this.#stillBroken(suspicious, patch) : [];
    return { patch, run, fixed, unrelated, helps: helps && (isExplained || broken.length > 0), broken };
  }

  /** The fewest of a revert's hunks that still help. A part that would need approval is not tried. */
  async smallest(whole: Look): Promise<Look> {
    const { fixed, unrelated } = whole;
    const hunks = hunksOf(whole.patch);
    const isEnough = async (some: typeof hunks) => {
      const patch = patchOf(some);
      if (concernsAbout(extentOf(patch)).length > 0) return false;
      const run = await unlessRefused(this.#run(patch, selectionOf(fixed)));
      if (!run) return false;
      return fixed.length > 0 ? passing(fixed, run).length === fixed.length : succeeds(run, unrelated);
    };
    const kept = await narrow(hunks, isEnough, MOST_NARROWING_RUNS);
    const part = kept.length < hunks.length ? await this.look(patchOf(kept)) : whole;
    return part.helps && part.broken.length === 0 ? part : whole;
  }

  async confirm({ patch, fixed, unrelated }: Look): Promise<Judgement> {
    if (fixed.length === 0) {
      const isGood = (run: CommandRun) => succeeds(run, unrelated);
      if ((await this.#repeat('', [])).some(isGood)) return { result: 'flaky' };
      return (await this.#repeat(patch, [])).every(isGood)
        ? { result: 'verified', fixed, unrelated }
        : { result: 'unsteady' };
    }

    let only = selectionOf(fixed);
    let unpatched = await this.#repeat('', only);
    // A test may fail only after others have run.
    if (only.length > 0 && !unpatched.some(({ tests }) => failedIn(tests).some(among(fixed)))) {
      only = [];
      unpatched = await this.#repeat('', only);
    }
    const steady = unpatched.reduce((tests, run) => tests.filter(among(failedIn(run.tests))), fixed);
    if (steady.length === 0) return { result: 'flaky' };
    const holds = (await this.#repeat(patch, only)).every(
      (run) => passing(steady, run).length === steady.length,
    );
    return holds ? { result: 'verified', fixed: steady, unrelated } : { result: 'unsteady' };
  }

  /** Another test may be flaky too. The patch broke it if it again does not pass with it, and does not fail without. */
  async #stillBroken(tests: TestName[], patch: string): Promise<TestName[]> {
    const again = tests.length > 0 ? without(tests, passing(tests, await this.#run(patch))) : [];
    return again.length > 0 ? without(again, failedIn((await this.#run('')).tests)) : [];
  }

  #run(patch: string, only: TestName[] = [], times = 1) {
    return this.hub.call('run_command', { rev: this.failure.commit, patch, only, times });
  }

  async #repeat(patch: string, only: TestName[]): Promise<CommandRun[]> {
    const { repeats = [], ...first } = await this.#run(patch, only, REPEATS);
    return [first, ...repeats];
  }
}

/** A revert comes back as the smallest part of it that was found to work. */
export async function verify(idea: Idea, patch: string, failure: Failure, hub: Hub): Promise<Attempt> {
  const verifier = new Verifier(failure, hub);
  try {
    const whole = await verifier.look(patch);
    const look = whole.helps && 'suspect' in idea ? await verifier.smallest(whole) : whole;
    const attempt = { idea, patch: look.patch, output: troubleIn(look.run) };
    if (!look.helps) return { ...attempt, result: 'fails', stopped: look.run.stopped };
    if (look.broken.length > 0) return { ...attempt, result: 'breaks', broken: look.broken };
    return { ...attempt, ...(await verifier.confirm(look)) };
  } catch (error) {
    if (!(error instanceof Refused)) throw error;
    return { idea, patch, output: messageOf(error), result: 'not_run', refused: error.message };
  }
}
