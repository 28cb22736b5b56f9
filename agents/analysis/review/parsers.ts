import go from '@ast-grep/lang-go';
import java from '@ast-grep/lang-java';
import python from '@ast-grep/lang-python';
import { Lang, parse as parseAnew, registerDynamicLanguage, type SgRoot } from '@ast-grep/napi';

export interface Parser {
  name: string;
  files: RegExp;
}

registerDynamicLanguage({ go, java, python });

let last: { name: string; text: string; tree: SgRoot } | undefined;

/** The built-in rules and each of a team's ask for the same file in turn, and parsing is most of their time. */
export function parse(name: string, text: string): SgRoot {
  if (last?.name !== name || last.text !== text) last = { name, text, tree: parseAnew(name, text) };
  return last.tree;
}

/** By the names that ast-grep's own rule files use. */
const PARSERS: [language: RegExp, parser: Parser][] = [
  [/^java$/i, { name: 'java', files: /\.java$/ }],
  [/^py(thon)?$/i, { name: 'python', files: /\.pyi?$/ }],
  [/^go(lang)?$/i, { name: 'go', files: /\.go$/ }],
  [/^(javascript|jsx?)$/i, { name: Lang.JavaScript, files: /\.([cm]?js|jsx)$/ }],
  [/^(typescript|ts)$/i, { name: Lang.TypeScript, files: /\.[cm]?ts$/ }],
  [/^tsx$/i, { name: Lang.Tsx, files: /\.tsx$/ }],
  [/^css$/i, { name: Lang.Css, files: /\.css$/ }],
  [/^html$/i, { name: Lang.Html, files: /\.html?$/ }],
];

export const parserFor = (language: string): Parser | undefined =>
  PARSERS.find(([name]) => name.test(language))?.[1];
