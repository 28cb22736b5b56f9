import { diffArrays } from 'diff';
import type { FileChange, Fit } from '../../assist-protocol.ts';

/** Past this many differing lines a comparison would take seconds, and the whole file counts as changed. */
const MOST_EDITS = 4000;

/** `lines` take the place of those from `start` up to, but not including, `end`. */
interface Hunk {
  start: number;
  end: number;
  lines: string[];
}

/** Each with its line break, whichever kind the file has. */
const linesOf = (text: string) => text.replaceAll('\r\n', '\n').match(/[^\n]*\n|[^\n]+/g) ?? [];

function hunksBetween(before: string[], after: string[]): Hunk[] {
  const parts = diffArrays(before, after, { maxEditLength: MOST_EDITS });
  if (!parts) return [{ start: 0, end: before.length, lines: after }];
  const hunks: Hunk[] = [];
  let line = 0;
  for (const { added, removed, value } of parts) {
    const start = line;
    if (!added) line += value.length;
    if (!added && !removed) continue;
    const joined = hunks.at(-1)?.end === start ? hunks.pop() : undefined;
    hunks.push({ start: joined?.start ?? start, end: line, lines: added ? value : (joined?.lines ?? []) });
  }
  return hunks;
}

/** As in git, changes to neighbouring lines clash too. */
const clash = (a: Hunk, b: Hunk) => a.start <= b.end && b.start <= a.end;

function merge(before: string, after: string, current: string): Fit {
  const [base, lines] = [linesOf(before), linesOf(current)];
  const typed = hunksBetween(base, lines);
  const proposed = hunksBetween(base, linesOf(after));
  if (proposed.some((hunk) => typed.some((other) => clash(hunk, other))))
    return { conflict: 'has changed in those lines since you asked' };

  const newline = current.includes('\r\n') ? '\r\n' : '\n';
  const textOf = (some: string[]) => some.join('').replaceAll('\n', newline);
  const moved = proposed.map((hunk) => {
    const shift = typed
      .filter(({ end }) => end < hunk.start)
      .reduce((sum, { start, end, lines }) => sum + lines.length - (end - start), 0);
    return { ...hunk, start: hunk.start + shift, end: hunk.end + shift };
  });
  const merged = moved.flatMap((hunk, place) => [
    ...lines.slice(moved[place - 1]?.end ?? 0, hunk.start),
    ...hunk.lines,
  ]);
  return {
    text: textOf([...merged, ...lines.slice(moved.at(-1)?.end ?? 0)]),
    edits: moved.map((hunk) => ({
      range: { start: { line: hunk.start, character: 0 }, end: { line: hunk.end, character: 0 } },
      newText: textOf(hunk.lines),
    })),
  };
}

/** Keeps all that was typed since the change was made, or else gives no edit at all. */
export function fitChange({ before, after }: FileChange, current: string | undefined): Fit {
  if (before === undefined)
    return current === undefined ? { edits: [], text: after ?? '' } : { conflict: 'exists already' };
  if (current === undefined) return { conflict: 'no longer exists' };
  if (after !== undefined) return merge(before, after, current);
  const isSame = linesOf(before).join('') === linesOf(current).join('');
  return isSame ? { edits: [], text: '' } : { conflict: 'has changed since you asked' };
}
