import type { Finding } from '../../../schemas/report.ts';
import { oneLine } from '../../../text/wording.ts';
import type { Source } from './source.ts';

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

function linesOf({ text, added }: Source): (string | undefined)[] {
  if (text !== undefined) return text.split('\n');
  const lines: string[] = [];
  for (const each of added) lines[each.line - 1] = each.text;
  return lines;
}

/** Sets apart the findings that a comment silences. One that gives no reason silences nothing. */
export function applySilences(all: Finding[], source: Source): { findings: Finding[]; silenced: Silenced[] } {
  if (all.length === 0) return { findings: all, silenced: [] };
  const lines = linesOf(source);
  const findings: Finding[] = [];
  const silenced: Silenced[] = [];
  for (const finding of all) {
    const { line = 1, rule = '', message } = finding;
    const above = lines[line - 2] ?? '';
    const reason =
      reasonIn(lines[line - 1] ?? '', rule) ??
      (ONLY_A_COMMENT.test(above) ? reasonIn(above, rule) : undefined);
    if (reason) silenced.push({ ...finding, suggestion: undefined, reason });
    else if (reason === undefined) findings.push(finding);
    else
      findings.push({ ...finding, message: `${message} To silence it, give a reason after \`${MARK}[…]\`.` });
  }
  return { findings, silenced };
}
