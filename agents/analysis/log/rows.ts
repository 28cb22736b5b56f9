import { AFTERMATH, BOILERPLATE, CUES, type Cue, NEXT_STAGE, NPM_SCRIPT_FAILED, PREFIX } from './cues.ts';
import type { LogLine } from './excerpt.ts';

/** A line that says something, with the kinds that it is of. */
export interface Row extends LogLine {
  cues: Cue[];
  indent: number;
  /** The parallel branch or container that printed it, if the log says so. */
  lane: string;
  /** A blank line, or a part that was left out, lies before it. */
  afterGap: boolean;
  /** The build was already over, and tidying up. */
  isAftermath: boolean;
}

export const has = ({ cues }: Row, ...wanted: Cue[]): boolean => wanted.some((cue) => cues.includes(cue));

const PATTERNS = Object.entries(CUES) as [Cue, RegExp][];
const GOOD_NEWS = /^(?:[✓✔√]|ok |PASS|--- PASS|=== RUN)|(?:\.\.\. ?ok|PASSED)(?: +\[ *\d+%\])?$/;

const RUFF_FINDING = /^(?:[A-Z]{1,4}\d{3,4} |unformatted: |invalid-syntax: )/;

function cuesOf(text: string): Cue[] {
  // A test that passed may have any word in its name.
  if (GOOD_NEWS.test(text)) return ['success'];
  const cues: Cue[] = [];
  for (const [cue, pattern] of PATTERNS) if (pattern.test(text)) cues.push(cue);
  // Nor does a function's name say anything.
  return text.startsWith('at ') && cues.includes('frame')
    ? cues.filter((cue) => cue === 'frame' || cue === 'library')
    : cues;
}

/** Logs repeat themselves a lot. */
function remembered<Result>(compute: (text: string) => Result): (text: string) => Result {
  const results = new Map<string, Result>();
  return (text) => {
    const result = results.get(text) ?? compute(text);
    results.set(text, result);
    return result;
  };
}

function withPrefix(own: Cue[], ofPrefix: Cue[]): Cue[] {
  if (ofPrefix.length === 0) return own;
  const cues = new Set([...own, ...ofPrefix]);
  if (ofPrefix.includes('errorLabel') && own.includes('location') && !own.includes('frame'))
    cues.add('diagnostic');
  if (own.includes('frame')) cues.delete('errorLabel');
  if (ofPrefix.includes('warning')) cues.delete('diagnostic');
  return [...cues];
}

export function rowsOf(lines: LogLine[]): Row[] {
  const classify = remembered(cuesOf);
  const rows: Row[] = [];
  let isAftermath = false;
  let isNpmTrailer = false;
  for (const { number, text, isRed } of lines) {
    isAftermath = AFTERMATH.test(text) || (isAftermath && !NEXT_STAGE.test(text));
    const prefix = text.startsWith('##[group]') ? '' : (PREFIX.exec(text)?.[0] ?? '');
    isNpmTrailer = text.startsWith('npm ') && (isNpmTrailer || NPM_SCRIPT_FAILED.test(text));
    const words = text.slice(prefix.length).trimStart();
    if (!words || BOILERPLATE.test(text)) continue;
    // rustc and Ruff give an error's place on the line below it.
    const above = rows.at(-1);
    if (above && words.startsWith('--> ') && (has(above, 'errorLabel') || RUFF_FINDING.test(above.text)))
      above.cues = [...above.cues, 'diagnostic'];
    const ofPrefix = classify(prefix);
    const indent = text.length - prefix.length - words.length;
    // An indented "+" is a difference, not the shell's trace.
    const own = indent > 0 ? classify(words).filter((cue) => cue !== 'command') : classify(words);
    rows.push({
      number,
      text,
      isRed,
      cues: isNpmTrailer ? ['givingUp'] : withPrefix(own, ofPrefix),
      lane: ofPrefix.length > 0 || prefix.startsWith('#') ? '' : prefix,
      indent,
      afterGap: above?.number !== number - 1,
      isAftermath,
    });
  }
  return rows;
}
