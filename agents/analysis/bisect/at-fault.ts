import { isProse } from '../file-kinds.ts';
import { isTestPath } from '../stack-trace-paths.ts';
import type { Hunk } from './hunks.ts';
import { narrow } from './narrow.ts';

export const MOST_NARROWING_RUNS = 16;

interface Culprit {
  hunks: Hunk[];
  /** Its files, the closest to the failure first. */
  files: string[];
}

/** The fewest of a culprit's hunks whose undoing is found to make the test pass; all of them if no fewer are. */
export async function hunksAtFault(
  { hunks, files }: Culprit,
  passesWithout: (hunks: Hunk[]) => Promise<boolean>,
  mostRuns = MOST_NARROWING_RUNS,
): Promise<Hunk[]> {
  const closeness = ({ path }: Hunk) =>
    isProse(path) ? files.length + 1 : files.indexOf(path) + 1 || files.length;

  // Undoing a test makes it pass and explains nothing, so the code gets the first chance.
  const code = hunks.filter(({ path }) => !isTestPath(path));
  const isMixed = mostRuns > 0 && code.length > 0 && code.length < hunks.length;
  const candidates = isMixed && (await passesWithout(code)) ? code : hunks;
  const closestFirst = candidates.toSorted((a, b) => closeness(a) - closeness(b));
  return narrow(closestFirst, passesWithout, mostRuns - Number(isMixed));
}
