export interface AddedLine {
  line: number;
  text: string;
}

/** A file as rules see it: no byte order mark, LF line ends, and each secret replaced by its mask. */
export interface Source {
  path: string;
  /** All of it. Missing when only the added lines could be had. */
  text?: string;
  /** In order. A rule reports only what these lines brought. */
  added: AddedLine[];
}

/** A match of more lines, such as a class, counts as changed only if its first line is. */
const LONGEST_STATEMENT = 5;

/** The line on which to report what reaches from `first` to `last`, if the change brought it. */
export function changedLineIn(changed: ReadonlySet<number>, first: number, last = first): number | undefined {
  const span = last - first < LONGEST_STATEMENT ? Math.max(1, last - first + 1) : 1;
  return Array.from({ length: span }, (_, offset) => first + offset).find((line) => changed.has(line));
}
