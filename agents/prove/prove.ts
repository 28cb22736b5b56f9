import { Refused } from '../../schemas/errors.ts';
import type { TestResultEvent } from '../../schemas/events.ts';
import type { ReportInput } from '../../schemas/report.ts';
import { concernsAbout, extentOf, MOST_SELECTED_TESTS, type TestName } from '../../schemas/tools/changes.ts';
import type { ProofWorkings } from '../../schemas/workings.ts';
import { counted, shortCommit } from '../../text/wording.ts';
import { hunksAtFault, MOST_NARROWING_RUNS } from '../analysis/bisect/at-fault.ts';
import { type Hunk, hunksOf, patchOf } from '../analysis/bisect/hunks.ts';
import { bisect, suspicionOf } from '../analysis/bisect/index.ts';
import type { Range } from '../analysis/bisect/range.ts';
import { failedIn } from '../analysis/bisect/results.ts';
import { tallyOf } from '../analysis/bisect/trials.ts';
import type { Suspect } from '../analysis/suspects/index.ts';
import { whyNoRun } from '../fix/obstacles.ts';
import type { Hub } from '../kit/agent.ts';
import { unlessRefused } from '../kit/optional.ts';
import { tryCall } from '../kit/try-call.ts';
import { rankChange } from '../triage/blame.ts';
import type { Cause } from '../triage/cause.ts';
import { type Context, readContext } from '../triage/context.ts';
import { findCauses } from '../triage/judge.ts';
import { Experiment } from './experiment.ts';
import type { Finding } from './finding.ts';
import { rangeOf } from './range.ts';
import { reportOn } from './report.ts';
import { workingsOf } from './workings.ts';

/** How often a test that passes is run, to see whether it also fails. */
const RUNS_FOR_A_FLAKE = 6;

interface Search {
  context: Context;
  cause: Cause;
  range: Range;
  suspects: Suspect[];
  experiment: Experiment;
  mostRuns: number;
  hub: Hub;
}

const unproved = (why: string, detail?: string): Finding => ({ verdict: 'unproved', why, detail });

const runsAt = (commit: string, { trials }: Experiment) => ({ commit, ...tallyOf(trials, commit) });

/** A part that would need a person's approval is not tried. */
async function narrowDown(commit: string, tests: TestName[], search: Search): Promise<Hunk[]> {
  const { range, suspects, experiment, mostRuns, hub } = search;
  const [base] = range.parentsOf(commit);
  const undo = await tryCall(hub, 'git_diff', { rev: commit, base, reverse: true });
  if (!undo) return [];

  let isTested = false;
  async function passesWithout(some: Hunk[]) {
    if (experiment.isTooSlow || concernsAbout(extentOf(patchOf(some))).length > 0) return false;
    const passes = (await unlessRefused(experiment.passesWith(commit, some, tests))) ?? false;
    isTested ||= passes;
    return passes;
  }
  const files = suspects.find((suspect) => suspect.commit === commit)?.files ?? [];
  const left = Math.min(MOST_NARROWING_RUNS, mostRuns - experiment.runs);
  const kept = await hunksAtFault({ hunks: hunksOf(undo.diff), files }, passesWithout, left);
  // Undoing all of the commit gives its parent, which has passed.
  return isTested || (undo.omitted.length === 0 && undo.next_page === undefined) ? kept : [];
}

async function describeCulprit(commit: string, search: Search): Promise<Finding> {
  const { context, range, experiment } = search;
  const parents = range.parentsOf(commit);
  const tests = experiment.brokenBy(commit, parents);
  if (experiment.targets && tests.length === 0)
    return unproved(`no one test both fails at ${shortCommit(commit)} and passes before it`);
  return {
    verdict: 'proved',
    ...runsAt(commit, experiment),
    tests,
    parents: parents.map((parent) => runsAt(parent, experiment)),
    about: context.event.from_fork
      ? undefined
      : context.change.commits.find((each) => each.commit === commit),
    hunks: await narrowDown(commit, tests, search),
  };
}

async function describePass({
  context,
  cause,
  range: { bad },
  experiment,
  mostRuns,
}: Search): Promise<Finding> {
  const hasFailed = () => runsAt(bad, experiment).fail > 0;
  const passes = `the tests pass at ${shortCommit(bad)} in the sandbox`;
  if (!hasFailed() && cause.tests.length === 0)
    return unproved(`${passes}, but the build failed outside them`);
  while (!hasFailed() && !experiment.isTooSlow && experiment.runs < Math.min(RUNS_FOR_A_FLAKE, mostRuns))
    await experiment.at(bad);

  const runs = runsAt(bad, experiment);
  if (hasFailed()) return { verdict: 'flaky', ...runs, tests: experiment.flakyAt(bad) };
  if (context.event.merge_commit)
    return unproved(`${passes}, but the build tested it merged with its target`);
  return { verdict: 'not_reproduced', ...runs, tests: experiment.targets ?? [] };
}

async function conclude(search: Search): Promise<Finding> {
  const { cause, range, suspects, experiment, mostRuns } = search;
  const givesUp = () => experiment.isTooSlow;
  const found = await bisect({ range, suspicion: suspicionOf(suspects), mostRuns, givesUp }, experiment.at);
  switch (found.verdict) {
    case 'proved':
      return describeCulprit(found.commit, search);
    case 'flaky':
      return describePass(search);
    case 'environment':
      return experiment.failsLike(range.good, cause.tests)
        ? { verdict: 'already_broken', ...runsAt(range.good, experiment), tests: experiment.targets ?? [] }
        : unproved(`the sandbox also fails at ${shortCommit(range.good)}, but not as the build did`);
    case 'unknown': {
      const { obstacle, isTooSlow } = experiment;
      if (isTooSlow) return unproved("the tests kept reaching the sandbox's time limit");
      return found.reason === 'untestable' && obstacle
        ? unproved(`at ${shortCommit(obstacle.commit)} ${obstacle.why}`)
        : unproved(`${counted(experiment.runs, 'run')} did not settle it`);
    }
  }
}

async function find(
  context: Context,
  cause: Cause,
  mostRuns: number,
  hub: Hub,
): Promise<Finding & { proof?: ProofWorkings }> {
  const { event, change } = context;
  if (!event.refs.commit) return unproved('the build names no commit');
  try {
    const range = await rangeOf(event, change, hub);
    if (!range?.commits.length) return unproved('there is no known range of commits to search');
    const failures = cause.tests.slice(0, MOST_SELECTED_TESTS);
    const reported = failedIn(event.tests && { ...event.tests, failures, outcomes: undefined });
    const suspects = event.from_fork ? [] : await rankChange(cause, change, hub, { isThorough: true });
    const experiment = new Experiment(reported, hub);
    const finding = await conclude({ context, cause, range, suspects, experiment, mostRuns, hub });
    return { ...finding, proof: workingsOf(experiment, range, context) };
  } catch (error) {
    if (!(error instanceof Refused)) throw error;
    return unproved(whyNoRun(event, hub), error.message);
  }
}

/** Puts the most pressing cause of a build to the test, and rewrites triage's report if the trace has one. */
export async function prove(event: TestResultEvent, hub: Hub): Promise<ReportInput> {
  const { report: claim, most_runs } = await hub.call('claim_to_prove', {});
  const context = await readContext(event, hub);
  const [cause] = (await findCauses(context, hub)).causes;
  const { proof, ...finding } = await find(context, cause, most_runs, hub);
  return { ...reportOn(finding, { event, failed: cause.tests, claim }), workings: proof && { proof } };
}
