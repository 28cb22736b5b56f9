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
