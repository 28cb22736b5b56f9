/**
 * A list of tests is one string of sorted entries, each a test's hash and a letter for its state. So it is searched
 * as it is stored. The changes from one list to another have the same form. These bytes are in the journal.
 */

/** A test's hash begins with its suite's, so a suite's tests lie together. */
export const SUITE_DIGITS = 5;
export const ID_DIGITS = 12;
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

/** The tests that a list names after these changes, with whether each ran. */
export function* testsIn(entries: string, changes: string): Iterable<[id: string, hasRun: boolean]> {
  const changed = new Set(Array.from({ length: sizeOf(changes) }, (_, position) => idAt(changes, position)));
  for (const list of [entries, changes])
    for (let position = 0; position < sizeOf(list); position++) {
      const [id, state] = [idAt(list, position), list[position * ENTRY_CHARS + ID_DIGITS]];
      if (state !== GONE && (list === changes || !changed.has(id))) yield [id, state !== STATES.skipped];
    }
}

/** The first entries, and the first of each next suite. A list that is much alike nearly always begins with one of them. */
export function anchorsOf(entries: string, count: number): string[] {
  const anchors = Array.from({ length: count }, (_, position) => idAt(entries, position));
  for (let position = count; position < sizeOf(entries) && anchors.length < 2 * count; position++) {
    const id = idAt(entries, position);
    if (!idAt(entries, position - 1).startsWith(id.slice(0, SUITE_DIGITS))) anchors.push(id);
  }
  return anchors;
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
