import type { Evidence, Finding, Report } from '../../schemas/report.ts';
import type { TestCase } from '../../schemas/test-report.ts';
import { unreadNote } from '../../text/decode.ts';
import { counted, oneLine, shortCommit } from '../../text/wording.ts';
import { type Cause, VERDICTS, type Verdict } from './cause.ts';
import type { Context } from './context.ts';
import { groupBy, headline } from './failure.ts';
import type { Judged } from './judge.ts';
import type { Leads } from './leads.ts';
import { code, listTests, testName } from './names.ts';
import type { Opinion } from './opinion.ts';
import { isUpload, tallyOf } from './outcomes.ts';
import { placeOf } from './source.ts';

export interface Analysis extends Judged {
  context: Context;
  /** These two are about the first cause. */
  leads: Leads;
  opinion: Opinion | undefined;
}

const MAX_CAUSES = 4;
const MAX_JOBS = 3;

const WORDING: Record<Verdict, { answer: string; label: string; severity: Finding['severity'] }> = {
  new: { answer: 'Likely this change', label: 'New', severity: 'error' },
  unknown: { answer: 'Cause unknown', label: 'Unknown', severity: 'warning' },
  already_broken: { answer: 'Already broken before this change', label: 'Already broken', severity: 'info' },
  infrastructure: { answer: 'Infrastructure, not this change', label: 'Infrastructure', severity: 'info' },
  flaky: { answer: 'Flaky, not this change', label: 'Flaky', severity: 'info' },
};

const testsWith = (verdict: Verdict, causes: Cause[]) =>
  causes.filter((cause) => cause.verdict === verdict).flatMap(({ tests }) => tests);

function titleOf({ causes }: Analysis): string {
  const [{ verdict }] = causes;
  const tests = testsWith(verdict, causes);
  const subject = tests.length > 0 ? listTests(tests, tests.length === 2 ? 2 : 1) : 'the build';
  return `${WORDING[verdict].answer}: ${subject} failed`;
}

/** Which jobs of a matrix the failures are in. */
function jobsOf(failures: TestCase[]): string {
  const jobs = [...new Set(failures.flatMap(({ job }) => job ?? []))];
  const more = jobs.length > MAX_JOBS ? ` and ${jobs.length - MAX_JOBS} more` : '';
  return jobs.length > 0 ? ` (${jobs.slice(0, MAX_JOBS).map(code).join(', ')}${more})` : '';
}

function summaryOf({ event, past }: Context): string | undefined {
  const tally = tallyOf(event, past?.build);
  return tally && event.tests?.failed ? `${tally}${jobsOf(event.tests.failures)}.` : undefined;
}

function findingOf(cause: Cause, isAlone: boolean): Finding {
  const { label, severity } = WORDING[cause.verdict];
  // The title has already named them.
  const isNamed = cause.tests.length === 0 || (isAlone && cause.tests.length <= 2);
  const message = isNamed ? cause.why : `${label}: ${listTests(cause.tests, 3)}. ${cause.why}`;
  const place = placeOf(cause);
  return {
    message,
    severity,
    file: place?.path,
    line: place?.line,
    rule: cause.verdict,
    origin: 'repository',
  };
}

function theRest(causes: Cause[]): Finding[] {
  const counts = VERDICTS.flatMap((verdict) => {
    const { length } = testsWith(verdict, causes);
    return length > 0 ? `${length} ${WORDING[verdict].label.toLowerCase()}` : [];
  });
  return counts.length > 0
    ? [{ message: `Further failures: ${counts.join(', ')}.`, severity: 'info', origin: 'repository' }]
    : [];
}

function findingsOf(causes: Cause[]): Finding[] {
  // Causes that would read the same but for the tests' names share a line.
  const lines = groupBy(causes, (cause) =>
    [cause.verdict, cause.why, placeOf(cause)?.path, placeOf(cause)?.line].join(),
  )
    .sort(([a], [b]) => causes.indexOf(a) - causes.indexOf(b))
    .map((alike) => ({ ...alike[0], tests: alike.flatMap(({ tests }) => tests) }));
  return [
    ...lines.slice(0, MAX_CAUSES).map((line) => findingOf(line, lines.length === 1)),
    ...theRest(lines.slice(MAX_CAUSES)),
  ];
}

function otherMessages(causes: Cause[]): Evidence | undefined {
  const items = causes.flatMap(({ tests: [test] }) =>
    test && headline(test) ? `${code(testName(test))}: ${code(oneLine(headline(test), 140))}` : [],
  );
  return items.length > 0 ? { title: 'Other failures', origin: 'log', items } : undefined;
}

function adviceOf(causes: Cause[]): Evidence | undefined {
  const items = [...new Set(causes.flatMap(({ advice }) => advice ?? []))];
  // A team's advice may name its hosts and people.
  return items.length > 0 ? { title: 'What to do', origin: 'other', items } : undefined;
}

function suspectsOf({ leads: { suspects }, context: { change } }: Analysis): Evidence | undefined {
  if (suspects.length === 0) return undefined;
  const items = suspects.map(({ commit, subject, author, reasons }) => {
    const why = reasons.length > 0 ? `: ${reasons.slice(0, 2).join('; ')}` : '';
    return `${code(shortCommit(commit))} ${oneLine(subject, 72).replaceAll('`', "'")} (${author})${why}`;
  });
  const { after, commits } = change;
  const among = after
    ? counted(commits.length, 'new commit')
    : `the last ${counted(commits.length, 'commit')}`;
  const title = after && commits.length === 1 ? 'The only new commit' : `Most likely, of ${among}`;
  return { title, origin: 'repository', items };
}

/** The answer, one line for each cause, and the evidence for the first. It fits a screen however many tests failed. */
export function reportOn(analysis: Analysis): Report {
  const { context, causes, leads, opinion } = analysis;
  const { source, suspects, hunk } = leads;
  const [{ verdict, excerpt }] = causes;
  const shown = causes.slice(0, MAX_CAUSES);
  const failure: Evidence = {
    title: excerpt.title,
    origin: 'log',
    code: excerpt.text,
    url: context.event.refs.build?.url,
  };
  const unread = unreadNote(excerpt.text, "the project's `encoding`");
  return {
    title: titleOf(analysis),
    verdict,
    ...(analysis.isRepeat && { silent: true }),
    summary: [summaryOf(context), unread].filter(Boolean).join(' ') || undefined,
    ...(context.past && isUpload(context.event) && { tally: tallyOf(context.event, context.past.build) }),
    findings: [...findingsOf(causes), ...(opinion ? [opinion.finding] : [])],
    evidence: [
      adviceOf(shown),
      excerpt.text ? failure : undefined,
      source,
      otherMessages(shown.slice(1)),
      suspectsOf(analysis),
      hunk.evidence,
    ].filter((evidence) => evidence !== undefined),
    suspects: suspects.map(({ commit, reasons }) => ({ commit, reasons })),
    suggestions: [opinion?.suggestion, hunk.suggestion].filter((suggestion) => suggestion !== undefined),
  };
}
