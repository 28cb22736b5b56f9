import type { Evidence, ReportInput } from '../../schemas/report.ts';
import type { TestName } from '../../schemas/tools/changes.ts';
import type { ToolResult } from '../../schemas/tools/index.ts';
import { counted, oneLine, shortCommit } from '../../text/wording.ts';
import { hunksOf } from '../analysis/bisect/hunks.ts';
import { isSuite } from '../analysis/bisect/results.ts';
import { code } from '../triage/names.ts';
import { type Attempt, type Failure, troubleIn } from './attempt.ts';
import type { Proposal } from './propose.ts';
import type { Unreproduced } from './understand.ts';
import { REPEATS } from './verify.ts';

// Strangers see the title and what has the origin "repository". So neither quotes a command's output, a refusal or a model.

const OUTPUT_LINES = 20;
const MOST_NAMES = 10;
const EVERY_RUN = `${REPEATS + 1} of ${REPEATS + 1}`;

interface Work {
  failure: Failure;
  attempts: Attempt[];
  isRepeating?: boolean;
  proposal?: Proposal;
}

const endOf = (run: ToolResult<'run_command'>): Evidence => ({
  title: 'The end of the output in the sandbox',
  origin: 'log',
  code: troubleIn(run).trimEnd().split('\n').slice(-OUTPUT_LINES).join('\n').slice(-2000),
});

function listOf(title: string, names: string[], count = names.length): Evidence[] {
  const items = names.slice(0, MOST_NAMES).map((name) => code(oneLine(name)));
  const more = count > items.length ? [`and ${count - items.length} more`] : [];
  return count > 0 ? [{ title, origin: 'log', items: [...items, ...more] }] : [];
}

const testsIn = (title: string, tests: TestName[]): Evidence[] =>
  listOf(
    title,
    tests.map((test) => (isSuite(test) ? test.class_name : `${test.class_name} ${test.name}`)),
  );

const hiddenIn = ({ hidden }: ToolResult<'run_command'>): Evidence[] =>
  listOf('Hidden from the tests; see `sandbox.fixtures` and `repo.deny`', hidden?.paths ?? [], hidden?.count);

function describe({ idea, patch }: Attempt): string {
  if (!('suspect' in idea)) return "A model's patch";
  const hunks = hunksOf(patch);
  const paths = [...new Set(hunks.map(({ path }) => path))];
  const place = paths.length > 1 ? counted(paths.length, 'file') : code(paths[0] ?? '');
  return `Undoing ${counted(hunks.length, 'hunk')} of ${code(shortCommit(idea.suspect.commit))} in ${place}`;
}

function outcomeOf(attempt: Attempt): string {
  switch (attempt.result) {
    case 'verified':
      return `${EVERY_RUN} runs pass with it, and ${EVERY_RUN} fail without it`;
    case 'breaks':
      return `the failure is gone, but it breaks ${counted(attempt.broken.length, 'other test')}`;
    case 'fails':
      return attempt.stopped
        ? `the tests reached the sandbox's ${attempt.stopped} limit`
        : 'the tests still fail';
    case 'unsteady':
      return 'the tests passed once, but not in every run';
    case 'flaky':
      return 'the tests passed, but then also without it';
    case 'not_run':
      return 'the tests were not run';
  }
}

function trials({ failure: { commit, run }, attempts }: Work): Evidence {
  return {
    title: 'Tried in the sandbox',
    origin: 'repository',
    items: [
      `${code(shortCommit(commit))} as it is: ${run.install_failed ? 'it cannot be installed or built' : 'the tests fail'}`,
      ...attempts.map((attempt) => `${describe(attempt)}: ${outcomeOf(attempt)}`),
    ],
  };
}

export function reportUnreproduced({ why, run, obstacle }: Unreproduced): ReportInput {
  const notRun = (reason: string) => ({ title: `No fix was tried: ${reason}`, verdict: 'not_run' });
  if ('refused' in run) return { ...notRun(obstacle), summary: `Reason: ${run.refused}.` };
  if (why === 'passes') {
    return {
      title: `Nothing was changed: the ${run.exit_code === 0 ? '' : "build's failing "}tests pass in the sandbox`,
      verdict: 'not_reproduced',
      summary:
        "The failure may be flaky, or come from something that the project's test command does not run.",
    };
  }
  const [reason, settings] = run.install_failed
    ? ['the dependencies could not be installed', '`sandbox.registries` and `sandbox.setup`']
    : ['the test command did not start', '`sandbox.test`, `sandbox.registries` and `sandbox.mounts`'];
  return {
    ...notRun(reason),
    summary: `Check the project's ${settings}.`,
    evidence: [endOf(run), ...hiddenIn(run)],
  };
}

function reportUnfixed(work: Work): ReportInput {
  const { attempts, isRepeating, failure } = work;
  if (attempts.at(-1)?.result === 'flaky') {
    return {
      title: 'Nothing was changed: the tests both fail and pass at this commit',
      verdict: 'flaky',
      evidence: [trials(work), endOf(failure.run)],
    };
  }
  const tried = attempts.length > 0 ? `in ${counted(attempts.length, 'attempt')}` : 'to try';
  const refusals = attempts.flatMap((attempt) =>
    'refused' in attempt ? `Not run: ${attempt.refused}.` : [],
  );
  const broken = attempts.findLast((attempt) => 'broken' in attempt)?.broken ?? [];
  return {
    title: `The tests fail in the sandbox too, but no fix was found ${tried}`,
    verdict: 'not_fixed',
    summary:
      [...(isRepeating ? ['It stopped because the model repeated a patch.'] : []), ...refusals].join(' ') ||
      undefined,
    evidence: [
      trials(work),
      ...testsIn('Broken by a patch', broken),
      endOf(failure.run),
      ...hiddenIn(failure.run),
    ],
  };
}

export function reportOn(work: Work): ReportInput {
  const { attempts, proposal, failure } = work;
  const verified = attempts.at(-1);
  if (verified?.result !== 'verified' || !proposal) return reportUnfixed(work);

  const { idea, patch, fixed, unrelated } = verified;
  const tests = fixed.length > 0 ? counted(fixed.length, 'failing test') : 'the build';
  const title = `${describe(verified)} ${unrelated.length > 0 ? `fixes ${tests}` : 'makes the tests pass'}`;
  const origin = 'suspect' in idea ? 'repository' : 'model';
  return {
    ...('refused' in proposal
      ? { title, verdict: 'verified', summary: `No pull request was opened: ${proposal.refused}.` }
      : { title: `${title}: see pull request ${proposal.number}`, verdict: 'proposed' }),
    ...('suspect' in idea
      ? {
          suspects: [
            { commit: idea.suspect.commit, reasons: ['the tests pass once its changes are undone'] },
          ],
        }
      : { findings: [{ message: oneLine(idea.explanation, 600), origin }] }),
    evidence: [
      trials(work),
      ...testsIn('Fixed', fixed),
      ...testsIn('Failing in the sandbox with or without this change', unrelated),
      ...(unrelated.length > 0 ? hiddenIn(failure.run) : []),
      ...('refused' in proposal
        ? []
        : [
            { title: `Pushed to ${code(proposal.branch)}`, origin: 'repository' as const, url: proposal.url },
          ]),
    ],
    suggestions: [{ type: 'diff_patch', title: 'The verified patch', content: patch, origin }],
  };
}
