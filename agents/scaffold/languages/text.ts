import { oneLine } from '../../../text/wording.ts';

/**
 * A ticket's words as one line that no compiler or test runner takes for anything else: no control characters,
 * no `\u` (Java reads it even in comments), and no pragma (Vitest and Jest find theirs anywhere in a file).
 */
export const inert = (text: string): string =>
  oneLine(text.replace(/[\p{Cc}\p{Cf}\p{Cs}\p{Noncharacter_Code_Point}]/gu, ' '), 160)
    .replace(/\\(?=u)/g, '\\ ')
    .replace(/@(?=vitest|jest|ts-|module-tag|jsx)/g, '@ ');

/** A string literal of JavaScript, Python, Java and Go alike. */
export const literal = (text: string, quote = '"'): string =>
  quote + inert(text).replaceAll('\\', '\\\\').replaceAll(quote, `\\${quote}`) + quote;

export const comments = (marker: string, texts: string[]): string[] =>
  texts.map((text) => `${marker} ${inert(text)}`.trimEnd());

export const indented = (indent: string, lines: string[]): string[] =>
  lines.map((line) => line && indent + line);

/** The groups that are not empty, with a blank line between them. */
export const paragraphs = (...groups: string[][]): string[] =>
  groups.filter(({ length }) => length > 0).flatMap((group, index) => (index === 0 ? group : ['', ...group]));

export const indentOf = (source: string, usual: string): string =>
  source.match(/^\w.{0,200}[{:](?:\r?\n){1,3}(\t| {2}| {4})[\w@/]/m)?.[1] ?? usual;

/** The licence comment that a file starts with, which many builds insist on. */
export function licenceOf(source: string): string[] {
  const header =
    source.trimStart().match(/^(?:\/\*[\s\S]*?\*\/|(?:\/\/.*\r?\n)+|(?:#(?![!\w]).*\r?\n)+)/)?.[0] ?? '';
  return /licen[cs]e|copyright/i.test(header)
    ? header
        .trimEnd()
        .split(/\r?\n/)
        .map((line) => line.trimEnd())
    : [];
}
