export interface Token {
  kind: 'word' | 'number' | 'string' | 'unclosed' | 'sign';
  text: string;
  line: number;
  /** The white space before it, if it is the first on its line. */
  indent?: string;
}

export type Lexicon = 'java' | 'go' | 'python' | 'javascript';

const C_COMMENT = String.raw`//.*|/\*[\s\S]*?(?:\*/|$(?![\s\S]))`;
const ONE_LINE_STRING = String.raw`"(?:[^"\\\n]|\\[\s\S])*"|'(?:[^'\\\n]|\\[\s\S])*'`;
const SIGN = String.raw`\.\.\.|\+\+|--|&&|\|\||->|<-|[-+*/%&|^<>=!:]=|\S`;

const pattern = (comment: string, string: string): RegExp =>
  new RegExp(
    String.raw`(\s+)|(${comment})|(${string})|("""|["'\x60])|(\.?\d[\w.]*)|([\w$\x80-\uffff]+)|${SIGN}`,
    'y',
  );

const PATTERNS: Record<Lexicon, RegExp> = {
  java: pattern(C_COMMENT, String.raw`"""(?:[^\\]|\\[\s\S])*?"""|(?!""")(?:${ONE_LINE_STRING})`),
  go: pattern(C_COMMENT, String.raw`\x60[^\x60]*\x60|${ONE_LINE_STRING}`),
  // Only where a string starts: `endOfPythonString` finds the rest.
  python: pattern(String.raw`#.*|\\\n`, `[rRbBuUfFtT]{0,2}(?:"""|'''|"|')`),
  // Roughly, since regular expressions and JSX cannot be told apart without parsing.
  javascript: pattern(C_COMMENT, String.raw`\x60(?:[^\x60\\]|\\[\s\S])*\x60|${ONE_LINE_STRING}`),
};

/** An f-string holds code, which may hold strings in the same quotes. Gives -1 for a string with no end. */
function endOfPythonString(text: string, from: number, opening: string): number {
  const quote = opening.replace(/^\w+/, '');
  const holdsCode = /[ft]/i.test(opening);
  const nested = /[rRbBuUfFtT]{0,2}(?:"""|'''|"|')/y;
  let depth = 0;
  for (let at = from; at < text.length; at++) {
    const character = text[at];
    nested.lastIndex = at;
    const inner = depth > 0 ? nested.exec(text)?.[0] : undefined;
    if (inner) {
      at = endOfPythonString(text, at + inner.length, inner) - 1;
      if (at < 0) return -1;
    } else if (character === '\\') at += holdsCode && /[{}]/.test(text[at + 1] ?? '') ? 0 : 1;
    else if (depth === 0 && text.startsWith(quote, at)) return at + quote.length;
    else if (depth === 0 && character === '\n' && quote.length === 1) return -1;
    else if (holdsCode && character === '{') {
      if (depth === 0 && text[at + 1] === '{') at++;
      else depth++;
    } else if (character === '}' && depth > 0) depth--;
  }
  return -1;
}

const breaksIn = (text: string): number => (text.includes('\n') ? text.split('\n').length - 1 : 0);

/** Words, literals and signs. They change far less between a language's versions than its grammar does. */
export function tokensIn(source: string, lexicon: Lexicon): Token[] {
  const next = PATTERNS[lexicon];
  const tokens: Token[] = [];
  let line = 1;
  let indent: string | undefined = '';
  for (let at = 0; at < source.length; ) {
    next.lastIndex = at;
    const [matched = ' ', space, comment, string, unclosed, number, word] = next.exec(source) ?? [];
    const end =
      string && lexicon === 'python'
        ? endOfPythonString(source, at + string.length, string)
        : at + matched.length;
    const text = end < 0 ? matched : source.slice(at, end);
    if (space && (at === 0 || space.includes('\n'))) indent = space.slice(space.lastIndexOf('\n') + 1);
    if (!space && !comment) {
      const kind =
        unclosed || end < 0 ? 'unclosed' : string ? 'string' : number ? 'number' : word ? 'word' : 'sign';
      tokens.push({ kind, text, line, indent });
      indent = undefined;
    }
    line += breaksIn(text);
    at += text.length;
  }
  return tokens;
}
