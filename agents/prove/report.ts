import type { TestResultEvent } from '../../schemas/events.ts';
import type { Rerun } from '../../schemas/proof.ts';
import type { Report, ReportInput } from '../../schemas/report.ts';
import type { TestCase } from '../../schemas/test-report.ts';
import type { TestName } from '../../schemas/tools/changes.ts';
import { counted, oneLine, shortCommit } from '../../text/wording.ts';
import { type Hunk, patchOf } from '../analysis/bisect/hunks.ts';
import { sameAs } from '../analysis/bisect/results.ts';
import { code, listTests } from '../triage/names.ts';
import type { Finding, Proved, Runs } from './finding.ts';

// Strangers see the title and what has the origin "repository". So neither quotes a command's output or a refusal.

const MOST_PATCH_LINES = 40;
const MOST_PLACES = 5;

interface Subject {
  event: TestResultEvent;
  /** As the build named them. */
  failed: TestCase[];
  /** Triage's report, unless a person asked for this proof. */
  claim: Report | undefined;
}

const said = (message: string, severity: 'info' | 'error' = 'info') =>
  ({ message, severity, origin: 'repository' }) as const;

const nameOf = (tests: TestName[]) => (tests.length > 0 ? listTests(tests, 2) : 'the test command');

const rerunsOf = (showed: Rerun['showed'], tests: TestName[], { failed }: Subject): Rerun[] =>
  sameAs(tests, failed).map(({ class_name, name }) => ({ class_name, name, showed }));

/** The claim without its guess: the failure itself, and the build's other causes. */
function withoutGuess(claim: Report | undefined) {
  const [, ...others] = claim?.findings.filter(({ origin }) => origin !== 'model') ?? [];
  return { others, evidence: claim?.evidence.filter(({ origin }) => origin !== 'repository') ?? [] };
}

function showHunks(hunks: Hunk[], commit: string): Pick<ReportInput, 'evidence' | 'suggestions'> {
  if (hunks.length === 0) return {};
  const content = patchOf(hunks);
  if (content.split('\n').length <= MOST_PATCH_LINES) {
    const title = `At ${shortCommit(commit)} the failure is gone with this patch, which undoes ${counted(hunks.length, 'hunk')}`;
    return { suggestions: [{ type: 'diff_patch', title, content, origin: 'repository' }] };
  }
  const paths = [...new Set(hunks.map(({ path }) => path))];
  const more = paths.length > MOST_PLACES ? [`and ${counted(paths.length - MOST_PLACES, 'more file')}`] : [];
  const title = `The failure is gone once ${counted(hunks.length, 'hunk')} of it are undone, in`;
  return {
    evidence: [{ title, origin: 'repository', items: [...paths.slice(0, MOST_PLACES).map(code), ...more] }],
  };
}

function proved({ commit, fail, tests, parents, about, hunks }: Proved, subject: Subject): ReportInput {
  const { event, claim } = subject;
  const { others, evidence } = withoutGuess(claim);
  const shown = showHunks(hunks, commit);
  const before = event.from_fork ? 'its base' : parents.length > 1 ? 'its parents' : 'its parent';
  const named = about ? ` ${oneLine(about.subject, 72).replaceAll('`', "'")} (${about.author})` : '';
  const culprit = event.from_fork ? 'This pull request' : `${code(shortCommit(commit))}${named}`;
  const where = !event.refs.pull_request && event.refs.branch ? ` on ${code(event.refs.branch)}` : '';
  const passes = parents.map(
    ({ commit, pass }) => `${pass} of ${pass} runs pass at ${code(shortCommit(commit))}`,
  );
  const [guess] = claim?.suspects ?? [];
  const isCorrection = guess && guess.commit !== commit && !event.from_fork;
  return {
    title: `Proved: fails ${fail} of ${fail} at ${shortCommit(commit)}, passes at ${before}`,
    verdict: 'proved',
    summary: claim?.summary,
    findings: [
      said(`${culprit} breaks ${nameOf(tests)}${where}. Before it, ${passes.join(' and ')}.`, 'error'),
      ...(isCorrection
        ? [said(`The first suspect was ${code(shortCommit(guess.commit))}. That was wrong.`)]
        : []),
      ...others,
    ],
    evidence: [...evidence, ...(shown.evidence ?? [])],
    suspects: [{ commit, reasons: [`fails ${fail} of ${fail} there, and passes at ${before}`] }],
    suggestions: shown.suggestions,
    reruns: rerunsOf('broken', tests, subject),
  };
}

const CLEARINGS = {
  flaky: ({ pass, fail }: Runs) => ({
    label: 'Flaky',
    shows: `passes ${pass} of ${pass + fail}`,
    means: 'both fails and passes on the same code, so one failure does not show that this change broke it.',
  }),
  not_reproduced: ({ pass }: Runs) => ({
    label: 'Not reproduced',
    shows: `passes ${pass} of ${pass}`,
    means:
      'did not fail in the sandbox. It may be flaky, or fail only after other tests or on the build server.',
  }),
  already_broken: ({ fail }: Runs) => ({
    label: 'Already broken',
    shows: `also fails ${fail} of ${fail}`,
    means: 'fails in the same way before the commits under suspicion.',
  }),
};

function cleared(runs: Runs & { verdict: keyof typeof CLEARINGS }, subject: Subject): ReportInput {
  const { verdict, commit, tests } = runs;
  const { claim } = subject;
  const { label, shows, means } = CLEARINGS[verdict](runs);
  const { others, evidence } = withoutGuess(claim);
  const hasBlamed = claim?.verdict === 'new' || !!claim?.suspects.length;
  const name = nameOf(tests);
  return {
    title: `${hasBlamed ? 'Retracted' : label}: ${name} ${shows} at ${shortCommit(commit)}`,
    verdict,
    summary: claim?.summary,
    findings: [
      said(
        `${hasBlamed ? 'This comment blamed the change, and the runs do not bear that out. ' : ''}What failed in the build ${means}`,
      ),
      ...others,
    ],
    evidence,
    reruns: verdict === 'flaky' ? rerunsOf('flaky', tests, subject) : undefined,
  };
}

export function reportOn(finding: Finding, subject: Subject): ReportInput {
  if (finding.verdict === 'proved') return proved(finding, subject);
  if (finding.verdict !== 'unproved') return cleared(finding, subject);

  const { claim } = subject;
  const title = `Not proved: ${finding.why}`;
  const detail = finding.detail ? [{ message: `Reason: ${finding.detail}.` }] : [];
  if (!claim) return { title, verdict: 'unproved', findings: detail };
  return {
    ...claim,
    verdict: 'unproved',
    status: undefined,
    findings: [...claim.findings, said(`${title}.`), ...detail],
  };
}
