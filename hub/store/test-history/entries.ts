/**
 * A list of tests is one string of sorted entries, each a test's hash and a letter for its state. So it is searched
 * as it is stored. The changes from one list to another have the same form. These bytes are in the journal.
 */

export const ID_DIGITS = 11;
export const ENTRY_CHARS = ID_DIGITS + 1;

/** Of a name that recurs, the first of these states counts. */
export const STATES = { failed: 'F', passed: 'P', skipped: 'S' } as const;
const GONE = '-';

export const idAt = (entries: string, position: number): string =>
  entries.slice(position * ENTRY_CHARS, position * ENTRY_CHARS + ID_DIGITS);

export const sizeOf = (entries: string): number => entries.length / ENTRY_CHARS;

const entryAt = (entries: string, position: number) =>
  entries.slice(position * ENTRY_CHARS, (position + 1) * ENTRY_CHARS);

export const listOf = (entries: string[]): string =>
  entries
    .toSorted()
    .filter((entry, index, sorted) => !sorted[index - 1]?.startsWith(idAt(entry, 0)))
    .join('');

/** The test's letter, if the entries have one for it. */
export function stateIn(entries: string, id: string): string | undefined {
  let [low, high] = [0, sizeOf(entries)];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (idAt(entries, middle) < id) low = middle + 1;
    else high = middle;
  }
  return idAt(entries, low) === id ? entries[low * ENTRY_CHARS + ID_DIGITS] : undefined;
}

/** The entries that turn one list into another, unless there would be more than `most`. */
export function changesBetween(from: string, to: string, most: number): string | undefined {
  const changes: string[] = [];
  for (let [old, fresh] = [0, 0]; old < sizeOf(from) || fresh < sizeOf(to); ) {
    // Past its end, a list sorts last.
    const [oldId, freshId] = [idAt(from, old) || '~', idAt(to, fresh) || '~'];
    if (oldId < freshId) changes.push(oldId + GONE);
    else if (entryAt(from, old) !== entryAt(to, fresh)) changes.push(entryAt(to, fresh));
    if (changes.length > most) return undefined;
    if (oldId <= freshId) old++;
    if (freshId <= oldId) fresh++;
  }
  return changes.join('');
}
