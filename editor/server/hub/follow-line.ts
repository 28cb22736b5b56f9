import { comparableLines } from '../lines.ts';

/** A line that this many above it do not tell from its twins is given up. */
const MOST_CONTEXT = 100;

/**
 * Where a line of the file that was built is now, from 1. Nothing if it was changed, or cannot be told from another.
 * Twins, such as one assertion in two tests, are told apart by the lines above them, where a test has its name.
 */
export function followLine(built: string, current: string, line: number): number | undefined {
  const [before = [], after = []] = comparableLines(built, current).map((all) =>
    all.map((text) => text.trim()),
  );
  const own = line - 1;
  if (own >= before.length) return undefined;
  if (before.length === after.length && before.every((text, index) => text === after[index])) return line;

  let [twins, candidates] = [[...before.keys()], [...after.keys()]];
  for (let up = 0; up <= MOST_CONTEXT; up++) {
    twins = twins.filter((index) => before[index - up] === before[own - up]);
    candidates = candidates.filter((index) => after[index - up] === before[own - up]);
    const [only, another] = candidates;
    if (only === undefined) return undefined;
    if (twins.length === 1 && another === undefined) return only + 1;
  }
  return undefined;
}
