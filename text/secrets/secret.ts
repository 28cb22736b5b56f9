/** Where a secret lies in a text. */
export interface Secret {
  kind: string;
  start: number;
  end: number;
}

/** Like `matchAll`, but without its copy of the pattern, which costs more than searching a short text does. */
export function matchesOf(pattern: RegExp, text: string): RegExpExecArray[] {
  const matches: RegExpExecArray[] = [];
  pattern.lastIndex = 0;
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) matches.push(match);
  return matches;
}

/** Tries a sticky pattern at one place. */
export function matchAt(pattern: RegExp, text: string, index: number): RegExpExecArray | null {
  pattern.lastIndex = index;
  return pattern.exec(text);
}
