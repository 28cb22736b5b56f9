import { type Fault, faultAt, isCloser, isOpener, lacksOperand } from './faults.ts';
import type { Token } from './tokens.ts';

/** A statement's tokens outside brackets, and the brackets themselves. */
type Statement = [Token, ...Token[]];

const OPENS_BLOCK = /^(def|class|if|elif|else|for|while|try|except|finally|with)$/;

function statementsIn(tokens: Token[]): Statement[] {
  const statements: Statement[] = [];
  let depth = 0;
  for (const token of tokens) {
    if (isCloser(token)) depth--;
    if (depth === 0 && token.indent !== undefined && !isCloser(token)) statements.push([token]);
    else if (depth === 0) statements.at(-1)?.push(token);
    if (isOpener(token)) depth++;
  }
  return statements;
}

function faultIn(statement: Statement): Fault | undefined {
  const [first] = statement;
  const last = statement.at(-1) ?? first;
  const texts = statement.map(({ text }) => text);
  const keyword = texts[first.text === 'async' ? 1 : 0] ?? '';
  const colon = texts.indexOf(':');
  if (OPENS_BLOCK.test(keyword) && colon < 0)
    return faultAt(last.line, `\`${keyword}\` lacks its \`:\``, first.line);
  if (/^(if|elif|while)$/.test(keyword) && texts.slice(0, colon).includes('=') && !texts.includes('lambda'))
    return faultAt(first.line, 'a condition has `=` where `==` compares', first.line, last.line);
  return lacksOperand(last) ? faultAt(last.line, `\`${last.text}\` lacks what should follow it`) : undefined;
}

/** Faults in the colons and the indentation, which tree-sitter mostly passes over. Brackets must pair. */
export function faultInPython(tokens: Token[]): Fault | undefined {
  const levels = [''];
  let previous: Token | undefined;
  for (const statement of statementsIn(tokens)) {
    const [{ indent = '', line }] = statement;
    const current = levels.at(-1) ?? '';
    // How tabs and spaces add up is for Python to say.
    if (!indent.startsWith(current) && !current.startsWith(indent)) return undefined;
    const isDeeper = indent.length > current.length;
    const from = previous?.line ?? line;
    if (isDeeper !== (previous?.text === ':'))
      return faultAt(
        line,
        isDeeper ? 'this line is indented for no reason' : 'a block should be indented after `:`',
        from,
      );
    if (isDeeper) levels.push(indent);
    else if (levels.includes(indent)) levels.length = levels.indexOf(indent) + 1;
    else return faultAt(line, 'the indentation matches no outer block', from);
    const fault = faultIn(statement);
    if (fault) return fault;
    previous = statement.at(-1);
  }
  return previous?.text === ':' ? faultAt(previous.line, 'a block should be indented after `:`') : undefined;
}
