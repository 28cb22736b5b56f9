import type { Frame } from '../stack-trace.ts';

/** A compiler gives a column or the word "error". A test's own message about some input has neither. */
const DIAGNOSTIC = /^(?!\s*(at|❯) ).*(:\d+:\d+:|\(\d+,\d+\):|:\[\d+,\d+\]|:\d+: error)/;
const PUNCTUATION = `['"‘\`][^\\w\\s]{1,2}['"’\`]`;
const DOES_NOT_PARSE = new RegExp(
  `syntax error|\\bTS1[01]\\d\\d\\b|illegal start|while parsing|unclosed|unterminated|${PUNCTUATION} expected|expected ${PUNCTUATION}|unexpected end of file`,
  'i',
);
/** Python and Node.js print the bare place, then the source, then the error. */
const BARE_PLACE = /File "[^"]+", line \d+\s*$|^(# )?\S+\.[cm]?js:\d+\s*$/;
const ERROR = /\b(Syntax|Indentation|Tab)Error:/;
const LINES_TO_ERROR = 5;
const BABEL = /SyntaxError: (\S+\.[cm]?[jt]sx?): .*\((\d{1,9}):\d+\)/;

/** Where source files do not parse. A syntax error that running code throws, as for bad JSON, is not among them. */
export function syntaxErrorsIn(lines: string[], frames: Frame[]): Frame[] {
  const named = frames.filter(({ at }) => {
    const [line = '', ...below] = lines.slice(at, at + 1 + LINES_TO_ERROR);
    if (BARE_PLACE.test(line)) return below.some((each) => ERROR.test(each));
    return DIAGNOSTIC.test(line) && DOES_NOT_PARSE.test(line);
  });
  const byBabel = lines.flatMap((text, at) => {
    const [, file, line] = BABEL.exec(text) ?? [];
    return file ? { file: file.replaceAll('\\', '/'), line: Number(line) || 1, at } : [];
  });
  return [...named, ...byBabel];
}
