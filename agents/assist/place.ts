import type { CodeRequest } from '../../schemas/editor.ts';
import { Refused } from '../../schemas/errors.ts';
import { counted } from '../../text/wording.ts';

const CONTEXT_LINES = 150;
const LONGEST_TARGET = 40_000;

/** The lines that a suggestion replaces, and what lies around them. */
export interface Place {
  line: number;
  end_line: number;
  before: string;
  target: string;
  after: string;
  /** The file's own line break. */
  newline: string;
}

export function placeIn(text: string, { task, file, cursor, selection }: CodeRequest): Place {
  const lines = text.replace(/^\ufeff/, '').split(/\r?\n/);
  const whole = { start_line: 1, end_line: Math.max(1, lines.length - (lines.at(-1) === '' ? 1 : 0)) };
  const at = cursor?.line ?? lines.length;
  const { start_line, end_line } =
    selection ?? (task === 'generate_code' ? { start_line: at, end_line: at } : whole);
  if (end_line > lines.length) throw new Refused(`${file} has only ${counted(whole.end_line, 'line')}`);

  const target = lines.slice(start_line - 1, end_line).join('\n');
  if (target.length > LONGEST_TARGET)
    throw new Refused(`select at most ${counted(LONGEST_TARGET, 'character')} of ${file}`);
  return {
    line: start_line,
    end_line,
    before: lines.slice(Math.max(0, start_line - 1 - CONTEXT_LINES), start_line - 1).join('\n'),
    target,
    after: lines.slice(end_line, end_line + CONTEXT_LINES).join('\n'),
    newline: text.includes('\r\n') ? '\r\n' : '\n',
  };
}
