/** A function, or a constant or field outside any function. Its lines count from 0, and `end` is past the last. */
export interface Section {
  name: string;
  start: number;
  end: number;
}

/** Longer lines are data or minified. */
const LONGEST_CODE = 400;
const COMMENT = /^(\/\/|\/\*|\*(\s|\/|$)|#(?![a-z[!])|<!--|--\s|"""|''')/;
const NOT_A_DECLARATION =
  /^(?:[@})\]]|(?:if|else|elif|for|foreach|while|do|switch|case|catch|try|return|throw|raise|new|await|yield|assert|with|using|import|from|package|namespace|super|this|describe|context|suite)\b)|\b(?:class|interface|enum|struct|record|trait|object) +[A-Z]/;

const DECLARATIONS = [
  /\b(?:def|fn|func|fun|function\*?|sub) +(?:\([^()]*\) *|<[^<>]*> *)?(?:[\w$]+\.)*([\p{L}_$][\p{L}\d_$]*|`[^`]+`)/u,
  /^(?:it|test|specify|scenario)(?:\.\w+)?[ (]+(["'`].+?["'`])/,
  // `name = …`, `const name: Type = …`, `name: function`
  /^[^=(]*?(?<![\w$])([A-Za-z_$][\w$]*)(?:\[\])* *(?:(?::[^=(]+)?=(?!=)|: *(?:async +)?function\b)/,
  // `Type name(…) {`, and `name(…) {` in a class
  /^[^=(]*?(?<![\w$.])([A-Za-z_$][\w$]*) *(?:<[^<>()]*>)?\((?:[^;]*$|.*\) *(?:const *)?(?:\{|=>))/,
];

export const isComment = (line: string): boolean => COMMENT.test(line.trimStart());

export const indentOf = (line: string): number =>
  (/^[ \t]*/.exec(line)?.[0] ?? '').replaceAll('\t', '    ').length;

function declaredBy(code: string): string | undefined {
  if (code.length > LONGEST_CODE || COMMENT.test(code) || NOT_A_DECLARATION.test(code)) return undefined;
  // A call that takes a block, such as a wrapper around a module, holds declarations but is none.
  if (/^[\w$.]*\(.*(?:\bfunction\b.*|=> *)\{$/.test(code) && !DECLARATIONS[1]?.test(code)) return undefined;
  for (const pattern of DECLARATIONS) {
    const name = pattern.exec(code)?.[1];
    if (name) return name.replace(/^["'`]|["'`]$/g, '');
  }
  return undefined;
}

/** Past the last line that is indented under `start`, or closes it. */
function endOf(lines: string[], start: number): number {
  const indent = indentOf(lines[start] ?? '');
  let end = start + 1;
  for (let at = end; at < lines.length; at++) {
    const line = lines[at] ?? '';
    const code = line.trim();
    if (code === '' || code.startsWith('#') || COMMENT.test(code)) continue;
    if (indentOf(line) <= indent) {
      if (/^(\}|\]|end\b)/.test(code) && !/[{(]$/.test(code)) return indentOf(line) === indent ? at + 1 : end;
      if (!/^([{})\]]|throws\b|where\b|rescue\b)/.test(code)) break;
    }
    end = at + 1;
  }
  return end;
}

/** Divides source code by its layout alone, which works for most languages and for code that does not compile. */
export function sectionsOf(lines: string[]): Section[] {
  const sections: Section[] = [];
  for (let start = 0; start < lines.length; start++) {
    const name = declaredBy((lines[start] ?? '').trim());
    if (!name) continue;
    const end = endOf(lines, start);
    sections.push({ name, start, end });
    start = end - 1;
  }
  return sections;
}
