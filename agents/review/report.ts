import type { ReviewCodeEvent } from '../../schemas/events.ts';
import { type Evidence, type Finding, Report } from '../../schemas/report.ts';
import { counted } from '../../text/wording.ts';
import type { Outcome } from './check.ts';

const MOST_SKIPPED = 5;

function answerOf({ tally, files, skipped, refusal }: Outcome): { title: string; verdict: string } {
  const { error, warning, info } = tally.counts;
  const scope = counted(files, 'changed file');
  const found = [
    error && counted(error, 'error'),
    warning && counted(warning, 'warning'),
    info && counted(info, 'note'),
  ].filter(Boolean);
  if (refusal && files === 0) return { title: 'This change could not be reviewed', verdict: 'unknown' };
  const rest = refusal || skipped.length > 0 ? '; not all was checked' : '';
  if (found.length === 0)
    return { title: `Nothing found in ${scope}${rest}`, verdict: refusal ? 'unknown' : 'clean' };
  return { title: `${found.join(', ')} in ${scope}${rest}`, verdict: error > 0 ? 'errors' : 'remarks' };
}

function leftOut({ tally, skipped }: Outcome): Evidence[] {
  const hidden = tally.total - tally.shown.length;
  const items = [
    ...(hidden > 0 ? [`${counted(hidden, 'more finding')}, which will show as these are fixed`] : []),
    ...skipped.slice(0, MOST_SKIPPED).map(([path, reason]) => `\`${path}\`: ${reason}`),
    ...(skipped.length > MOST_SKIPPED ? [counted(skipped.length - MOST_SKIPPED, 'more file')] : []),
  ];
  return items.length > 0 ? [{ title: 'Left out', origin: 'repository', items }] : [];
}

export function reportOn(outcome: Outcome, ruleProblems: Finding[]): Report {
  const { title, verdict } = answerOf(outcome);
  return Report.parse({
    title,
    verdict,
    all_clear: verdict === 'clean' && ruleProblems.length === 0,
    summary: outcome.refusal && `Reading it stopped: ${outcome.refusal}.`,
    findings: [...outcome.tally.shown, ...ruleProblems],
    evidence: leftOut(outcome),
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
