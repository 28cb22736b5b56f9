import { diffArrays } from 'diff';
import { comparableLines } from '../lines.ts';

/** The search takes time to the square of this. */
const MOST_EDITS = 500;

/** The numbers of the lines that `edited` adds to `stored`, from 1. */
export function addedLines(stored: string, edited: string): number[] {
  const [before, after] = comparableLines(stored, edited);
  const [inBefore, inAfter] = [new Set(before), new Set(after)];
  // As in git, a line that only one side has is settled at once, which keeps a rewrite quick.
  const shared = after.flatMap((text, index) => (inBefore.has(text) ? { text, index } : []));
  const changes = diffArrays(
    before.filter((text) => inAfter.has(text)),
    shared.map(({ text }) => text),
    { maxEditLength: MOST_EDITS },
  );

  const isOld = changes
    ? changes.flatMap(({ value, added, removed }) => (removed ? [] : value.map(() => !added)))
    : byCount(before, shared);
  const old = new Set(shared.filter((_, place) => isOld[place]).map(({ index }) => index));
  return after.flatMap((_, index) => (old.has(index) ? [] : index + 1));
}

/** In a file that is shuffled past comparing, a line is old for as many times as it was there. */
function byCount(before: string[], lines: { text: string }[]): boolean[] {
  const left = new Map<string, number>();
  for (const text of before) left.set(text, (left.get(text) ?? 0) + 1);
  return lines.map(({ text }) => {
    const count = left.get(text) ?? 0;
    left.set(text, count - 1);
    return count > 0;
  });
}
