import { silenceFor } from '../../agents/analysis/review/index.ts';
import type { Finding } from '../../schemas/report.ts';
import { paint, printable } from '../terminal/output.ts';
import type { Result } from './run.ts';

const COLOURS = { error: 'red', warning: 'yellow', info: 'dim' } as const;

/** A name or a message stays on its line. */
const plain = (text = '') => printable(text).replace(/[\n\t]/g, ' ');

const placeOf = ({ file, line = 1 }: Finding) => `${plain(file)}:${line}`;

function findingLines(finding: Finding): string[] {
  const { severity, message, rule, suggestion } = finding;
  const fix = suggestion ? printable(suggestion.content).split('\n') : [];
  return [
    `${placeOf(finding)}: ${paint(COLOURS[severity], severity)}: ${plain(message)} ${paint('dim', `[${plain(rule)}]`)}`,
    ...fix.map((line) => paint('green', `  + ${line}`)),
  ];
}

const listOf = (title: string, items: string[]) =>
  items.length > 0 ? [`${title}:`, ...items.map((item) => `  ${item}`)] : [];

export function asText({ review, findings }: Result): string {
  const silenced = review.silenced.map(
    (each) =>
      `${placeOf(each)} [${plain(each.rule)}] ${plain(each.reason)}${each.severity === 'error' ? ' (an error: a maintainer must accept this in the pull request)' : ''}`,
  );
  const hint = review.findings.some(({ line }) => line)
    ? [paint('dim', `If a finding is wrong, comment on its line: ${silenceFor('RULE', 'the reason')}`)]
    : [];
  const summary = [
    paint('bold', review.headline(findings.length > review.findings.length)),
    ...listOf('Silenced', silenced),
    ...listOf(
      'Left out',
      review.gaps.map(({ file, reason }) => plain(`${file}: ${reason}`)),
    ),
    ...listOf('Checked', review.coverage),
    ...hint,
  ];
  return [...findings.flatMap(findingLines), ...(findings.length > 0 ? [''] : []), ...summary].join('\n');
}

const dataOf = ({ file, line = 1, end_line, severity, rule, message, suggestion }: Finding) => ({
  file,
  line,
  end_line,
  severity,
  rule,
  message,
  suggestion,
});

export const asJson = ({ review, findings }: Result) => ({
  findings: findings.map(dataOf),
  silenced: review.silenced.map((each) => ({ ...dataOf(each), reason: each.reason })),
  unchecked: review.gaps.map(({ file, reason }) => ({ file, reason })),
  files: review.files,
  checked: review.coverage,
});
