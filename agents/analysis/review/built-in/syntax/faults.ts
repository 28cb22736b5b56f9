import type { Lexicon, Token } from './tokens.ts';

/** Something that no version of the language allows, with the lines that can be to blame. */
export interface Fault {
  reason: string;
  line: number;
  from: number;
  to: number;
}

export const faultAt = (line: number, reason: string, from = line, to = line): Fault => ({
  reason,
  line,
  from,
  to,
});

const CLOSERS: Record<string, string> = { '(': ')', '[': ']', '{': '}' };
export const isOpener = ({ kind, text }: Token): boolean => kind === 'sign' && text in CLOSERS;
export const isCloser = ({ kind, text }: Token): boolean => kind === 'sign' && ')]}'.includes(text);

export function unclosedString(tokens: Token[]): Fault | undefined {
  const quote = tokens.find(({ kind }) => kind === 'unclosed');
  return quote && faultAt(quote.line, 'a string is never closed');
}

/** Counting alone would blame the outermost bracket, so indentation tells where the pairs first went astray. */
export function unpairedBracket(tokens: Token[]): Fault | undefined {
  const open: { token: Token; indent: number }[] = [];
  const astray: { opener: Token; closer: Token; isMissing: boolean }[] = [];
  let indent = 0;
  const neverClosed = (opener: Token, to: number) =>
    faultAt(opener.line, `\`${opener.text}\` is never closed`, opener.line, to);
  for (const token of tokens) {
    indent = token.indent?.length ?? indent;
    if (isOpener(token)) open.push({ token, indent });
    if (!isCloser(token)) continue;
    const last = open.pop();
    if (!last) {
      const from = astray.findLast(({ isMissing }) => !isMissing)?.opener.line ?? token.line;
      return faultAt(token.line, `\`${token.text}\` closes nothing`, from);
    }
    if (CLOSERS[last.token.text] !== token.text)
      return faultAt(
        token.line,
        `\`${token.text}\` does not close the \`${last.token.text}\` of line ${last.token.line}`,
        last.token.line,
      );
    if (token.indent !== undefined && indent !== last.indent)
      astray.push({ opener: last.token, closer: token, isMissing: indent < last.indent });
    // The rest of a statement that spans lines goes by the statement's indentation.
    indent = last.indent;
  }
  const unclosed = open.at(-1)?.token;
  if (!unclosed) return undefined;
  const first = astray.find(
    ({ isMissing, opener }) => isMissing && opener.text === '{' && opener.line >= unclosed.line,
  );
  if (first && unclosed.text === '{') return neverClosed(first.opener, first.closer.line);
  return neverClosed(
    unclosed,
    unclosed.text === '{' ? (tokens.at(-1)?.line ?? unclosed.line) : unclosed.line,
  );
}

const NEEDS_OPERAND = new Set('= := == != += -= <= + - && || % .'.split(' '));
const FOLLOWS_STRING = /^(if|else|for|in|is|and|or|not|as|async|from|instanceof|when)$/;

/** An operator with nothing after it, or two values with nothing between them. */
export function misplacedToken(tokens: Token[], lexicon: Lexicon): Fault | undefined {
  for (const [at, next] of tokens.entries()) {
    const token = tokens[at - 1];
    if (!token) continue;
    const endsOperand = isCloser(next) || next.text === ';' || next.text === ',';
    if (token.kind === 'sign' && NEEDS_OPERAND.has(token.text) && endsOperand)
      return faultAt(token.line, `\`${token.text}\` lacks what should follow it`, token.line, next.line);
    if (next.text === ',' && (token.text === ',' || token.text === '('))
      return faultAt(next.line, 'a comma has nothing before it');
    const isValue =
      next.kind === 'word' ? !FOLLOWS_STRING.test(next.text) : next.kind === 'string' && lexicon !== 'python';
    if (token.kind === 'string' && next.indent === undefined && isValue)
      return faultAt(next.line, 'an operator or a comma is missing after a string');
  }
  return undefined;
}

export const lacksOperand = ({ kind, text }: Token): boolean => kind === 'sign' && NEEDS_OPERAND.has(text);
