import type { ReviewCodeEvent } from '../../schemas/events.ts';
import { type Evidence, type Finding, Report, Severity } from '../../schemas/report.ts';
import { acceptCommand } from '../../schemas/tools/review.ts';
import { counted, listed } from '../../text/wording.ts';
import { type Review, type Silenced, silenceFor } from '../analysis/review/index.ts';
import type { Outcome } from './check.ts';
import { type Consent, consentFor } from './consent.ts';

const MOST_SHOWN = 20;
/** More of one rule in one file would only crowd out the rest. */
const MOST_REPEATS = 5;

const gravestFirst = <Each extends Finding>(findings: Each[]): Each[] =>
  Severity.options.toReversed().flatMap((severity) => findings.filter((each) => each.severity === severity));

function worthShowing(findings: Finding[]): Finding[] {
  const shown: Finding[] = [];
  for (const finding of gravestFirst(findings)) {
    if (shown.length === MOST_SHOWN) break;
    const repeats = shown.filter(({ file, rule }) => file === finding.file && rule === finding.rule);
    if (repeats.length < MOST_REPEATS) shown.push(finding);
  }
  return shown;
}

function section(title: string, items: string[]): Evidence[] {
  const more = items.length - MOST_SHOWN;
  const shown = more > 0 ? [...items.slice(0, MOST_SHOWN), `… and ${more.toLocaleString('en')} more`] : items;
  return items.length > 0 ? [{ title, origin: 'repository', items: shown }] : [];
}

const describeSilence = ({ file, line, severity, rule, reason }: Silenced) =>
  `\`${file}:${line}\`, the ${severity === 'info' ? 'note' : severity} \`${rule}\`: ${reason}`;

/** A comment does not name the rule of each finding, which whoever silences one has to know. */
function howToSilence(findings: Finding[]): Evidence[] {
  const rules = [...new Set(findings.flatMap(({ rule, line }) => (line ? `\`${rule}\`` : [])))];
  const text = `Write \`${silenceFor('RULE', 'the reason')}\` in a comment on its line. The rules above: ${rules.join(', ')}.`;
  return rules.length > 0 ? [{ title: 'If a finding is wrong', origin: 'repository', text }] : [];
}

function askingFor({ id, silencedErrors, unreadFiles, by }: Consent, hasStopped: boolean): Evidence {
  const subjects = listed([
    ...(silencedErrors > 0 ? [counted(silencedErrors, 'silenced error')] : []),
    ...(unreadFiles > 0 ? [counted(unreadFiles, 'unread file')] : []),
    ...(hasStopped ? ['a change that was not read to its end'] : []),
  ]);
  const text = by
    ? `\`${by}\` has accepted ${subjects}.`
    : `To accept ${subjects}, a maintainer comments \`${acceptCommand(id)}\`. That holds until those files change.`;
  return { title: by ? 'Accepted' : 'Waiting for a maintainer', origin: 'repository', text };
}

function leftOut({ findings, gaps }: Review, shown: number): string[] {
  const hidden = findings.length - shown;
  return [
    ...(hidden > 0 ? [`${counted(hidden, 'more finding')}, which will show as these are fixed`] : []),
    ...new Set(
      gaps
        .toSorted((a, b) => Number(b.isUnread) - Number(a.isUnread))
        .map(({ file, reason }) => `\`${file}\`: ${reason}`),
    ),
  ];
}

function titleOf({ review, refusal }: Outcome, ruleProblems: Finding[]): string {
  if (refusal && review.files === 0) return 'This change could not be reviewed';
  return review.headline(refusal !== undefined || ruleProblems.length > 0);
}

export function reportOn({ refs, diff }: ReviewCodeEvent, outcome: Outcome, ruleProblems: Finding[]): Report {
  const { review, refusal, context, linters } = outcome;
  const { findings, silenced, gaps } = review;
  const isPullRequest = refs.pull_request !== undefined && diff === undefined;
  const consent = isPullRequest ? consentFor(outcome, refs.commit) : undefined;
  const isWaiting = consent !== undefined && consent.by === undefined;

  const hasErrors =
    findings.some(({ severity }) => severity === 'error') || (isWaiting && consent.silencedErrors > 0);
  const isEmpty = findings.length + silenced.length === 0;
  const verdict = hasErrors ? 'errors' : refusal ? 'unknown' : isEmpty ? 'clean' : 'remarks';
  // A status has no room to say what was left out.
  const hasGapToTell = gaps.some(({ isUnread }) => isUnread || context?.has_gate);
  const passes = !hasErrors && !isWaiting && (!refusal || consent !== undefined);
  const shown = worthShowing(findings);
  return Report.parse({
    title: titleOf(outcome, ruleProblems) + (isWaiting ? '; waiting for a maintainer' : ''),
    verdict,
    all_clear: verdict === 'clean' && ruleProblems.length === 0 && !hasGapToTell,
    status: isPullRequest ? { name: 'review', state: passes ? 'success' : 'failure' } : undefined,
    summary: refusal && `Reading it stopped: ${refusal}.`,
    findings: [...shown, ...ruleProblems],
    evidence: [
      ...section('Silenced', gravestFirst(silenced).map(describeSilence)),
      ...section('Left out', leftOut(review, shown.length)),
      ...(consent ? [askingFor(consent, refusal !== undefined)] : []),
      ...section('Checked', [
        ...review.coverage,
        ...(linters.length > 0 ? [`The results of ${listed(linters)}, on the added lines`] : []),
      ]),
      ...howToSilence(shown),
    ],
  });
}

/** A public pull request hides a model's words, so there they must neither start a comment nor be announced. */
export function withRemarks(
  report: Report,
  remarks: Finding[],
  { refs, visibility }: ReviewCodeEvent,
): Report {
  const findings = [...report.findings, ...remarks];
  if (remarks.length === 0 || (refs.pull_request && visibility !== 'private')) return { ...report, findings };
  return {
    ...report,
    findings,
    all_clear: false,
    title: `${report.title}; a model has ${counted(remarks.length, 'remark')}`,
  };
}
