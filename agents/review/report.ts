import type { ReviewCodeEvent } from '../../schemas/events.ts';
import { type Evidence, type Finding, Report, Severity } from '../../schemas/report.ts';
import { counted } from '../../text/wording.ts';
import { type Silenced, silenceFor } from '../analysis/review/index.ts';
import type { Outcome } from './check.ts';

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

function section(title: string, items: string[], text?: string): Evidence[] {
  const more = items.length - MOST_SHOWN;
  const shown = more > 0 ? [...items.slice(0, MOST_SHOWN), `… and ${more.toLocaleString('en')} more`] : items;
  return items.length > 0 ? [{ title, origin: 'repository', text, items: shown }] : [];
}

const describeSilence = ({ file, line, severity, rule, reason }: Silenced) =>
  `\`${file}:${line}\`, the ${severity === 'info' ? 'note' : severity} \`${rule}\`: ${reason}`;

/** A comment does not name the rule of each finding, which whoever silences one has to know. */
function howToSilence(findings: Finding[]): Evidence[] {
  const rules = [...new Set(findings.flatMap(({ rule, line }) => (line ? `\`${rule}\`` : [])))];
  const text = `Write \`${silenceFor('RULE', 'the reason')}\` in a comment on its line. The rules above: ${rules.join(', ')}.`;
  return rules.length > 0 ? [{ title: 'If a finding is wrong', origin: 'repository', text }] : [];
}

export function reportOn({ review, refusal }: Outcome, ruleProblems: Finding[]): Report {
  const { findings, silenced, gaps } = review;
  const shown = worthShowing(findings);
  const hidden = findings.length - shown.length;
  const hasErrors = findings.some(({ severity }) => severity === 'error');
  const isEmpty = findings.length + silenced.length === 0;
  const verdict = hasErrors ? 'errors' : refusal ? 'unknown' : isEmpty ? 'clean' : 'remarks';
  const isUnread = gaps.some((gap) => gap.isUnread);
  const stopped = refusal && gaps.length === 0 ? '; not all was checked' : '';
  return Report.parse({
    title: refusal && review.files === 0 ? 'This change could not be reviewed' : review.headline + stopped,
    verdict,
    all_clear: verdict === 'clean' && ruleProblems.length === 0 && !isUnread,
    summary: refusal && `Reading it stopped: ${refusal}.`,
    findings: [...shown, ...ruleProblems],
    evidence: [
      ...section('Silenced', gravestFirst(silenced).map(describeSilence)),
      ...section('Left out', [
        ...(hidden > 0 ? [`${counted(hidden, 'more finding')}, which will show as these are fixed`] : []),
        ...gaps
          .toSorted((a, b) => Number(b.isUnread) - Number(a.isUnread))
          .map(({ file, reason }) => `\`${file}\`: ${reason}`),
      ]),
      ...section('Checked', review.coverage),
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
