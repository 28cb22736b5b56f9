import { indentOf, isComment } from '../source/sections.ts';

export interface DiffLine {
  sign: string;
  text: string;
  /** What is left without its layout. Empty for a comment or a blank line. */
  essence: string;
  /** It was added or removed, and not only to change the layout. */
  isEdit: boolean;
}

export interface Hunk {
  /** Its first line in the commit's own version of the file, from 0. */
  start: number;
  lines: DiffLine[];
}

/** Drops what formatters change: spaces, the kind of quotes, and a line's last comma or semicolon. */
export const essenceOf = (line: string): string =>
  isComment(line)
    ? ''
    : line
        .replace(/\s(\/\/|#) [^"']*$/, '')
        .replace(/\s+/g, '')
        .replaceAll("'", '"');

/** Rewrapping also adds and drops trailing commas, and the brackets around a lone parameter. */
const joined = (lines: DiffLine[]): string =>
  lines
    .map(({ essence }) => essence)
    .join('')
    .replace(/,(?=[)\]}]|$)|;/g, '')
    .replace(/\((\w{1,50})\)=>/g, '$1=>');

/** Spaces inside a string are no layout. */
const stringsOf = (lines: DiffLine[]): string =>
  lines
    .flatMap(({ text, essence }) => (essence && text.length < 400 && text.match(/"[^"]*"|'[^']*'/g)) || [])
    .map((quoted) => quoted.slice(1, -1))
    .join('');

/** Where each line stands to the one before: further in, level or further out. */
function nestingOf(lines: DiffLine[]): string {
  const indents = lines.filter(({ essence }) => essence).map(({ text }) => indentOf(text));
  return indents.map((indent, at) => Math.sign(indent - (indents[at - 1] ?? indent)) + 1).join('');
}

function markLayoutChanges(lines: DiffLine[], indentMatters: boolean): void {
  const old = lines.filter(({ sign }) => sign !== '+');
  const fresh = lines.filter(({ sign }) => sign !== '-');
  if (indentMatters && joined(old) === joined(fresh)) {
    const [before, after] = [nestingOf(old), nestingOf(fresh)];
    if (before.length === after.length && before !== after) return;
  }
  const clear = (block: DiffLine[]) => {
    const removed = block.filter(({ sign }) => sign !== '+');
    const added = block.filter(({ sign }) => sign !== '-');
    const isLayout = joined(removed) === joined(added) && stringsOf(removed) === stringsOf(added);
    if (isLayout) for (const line of block) line.isEdit = false;
    return isLayout;
  };
  if (clear(lines)) return;

  for (let start = 0, end = 0; start < lines.length; start = end + 1) {
    for (end = start; end < lines.length && lines[end]?.sign !== ' '; ) end++;
    const block = lines.slice(start, end);
    if (block.length === 0 || clear(block)) continue;
    // Lines that were only indented, as when a condition is put around them.
    const removed = new Map(block.filter(({ sign }) => sign === '-').map((line) => [line.text.trim(), line]));
    for (const line of block) {
      const twin = line.sign === '+' && removed.get(line.text.trim());
      if (twin && twin.text !== line.text) line.isEdit = twin.isEdit = false;
    }
  }
}

/** The hunks of one file's patch. */
export function hunksOf(patch: string, path: string): Hunk[] {
  const hunks: Hunk[] = [];
  for (const line of patch.split('\n')) {
    const sign = line.charAt(0);
    if (sign === '@') hunks.push({ start: Number(/\+(\d+)/.exec(line)?.[1]) - 1, lines: [] });
    else if (sign && ' +-'.includes(sign)) {
      const text = line.slice(1, 1000);
      const essence = essenceOf(text);
      hunks.at(-1)?.lines.push({ sign, text, essence, isEdit: sign !== ' ' && essence !== '' });
    }
  }
  for (const { lines } of hunks) markLayoutChanges(lines, /\.(py|ya?ml)$/.test(path));
  return hunks;
}
