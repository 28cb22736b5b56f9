import type { Finding } from '../../../schemas/report.ts';
import { oneLine } from '../../../text/wording.ts';

const MARK = 'signalbox-ignore';
const SILENCE = /signalbox-ignore\[([^\]]{1,200})\]:?(.{0,400})/;
const COMMENT_END = /\*\/|-->|#\}|%>/;
const ONLY_A_COMMENT = /^[^\p{L}\p{N}]{0,200}signalbox-ignore\[/u;

export interface Silenced extends Finding {
  reason: string;
}

/** What to write in a comment, on a finding's line or alone on the line above. */
export const silenceFor = (rule: string, reason: string): string => `${MARK}[${rule}] ${reason}`;

function reasonIn(line: string, rule: string): string | undefined {
  const [, rules, rest = ''] = SILENCE.exec(line) ?? [];
  if (!rules?.split(',').some((each) => each.trim() === rule)) return undefined;
  const [reason = ''] = rest.split(COMMENT_END);
  return /[\p{L}\p{N}]/u.test(reason) ? oneLine(reason) : '';
}

/** Sets apart the findings that a comment silences. One that gives no reason silences nothing. */
export function applySilences(
  all: Iterable<Finding>,
  lineAt: (line: number) => string | undefined,
): { findings: Finding[]; silenced: Silenced[] } {
  const findings: Finding[] = [];
  const silenced: Silenced[] = [];
  for (const finding of all) {
    const { line = 1, rule = '', message } = finding;
    const above = lineAt(line - 1) ?? '';
    const reason =
      reasonIn(lineAt(line) ?? '', rule) ?? (ONLY_A_COMMENT.test(above) ? reasonIn(above, rule) : undefined);
    if (reason) silenced.push({ ...finding, suggestion: undefined, reason });
    else if (reason === undefined) findings.push(finding);
    else
      findings.push({ ...finding, message: `${message} To silence it, give a reason after \`${MARK}[…]\`.` });
  }
  return { findings, silenced };
}
