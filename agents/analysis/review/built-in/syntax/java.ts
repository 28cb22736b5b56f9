import type { SgNode } from '@ast-grep/napi';
import { type Fault, faultAt } from './faults.ts';
import type { Token } from './tokens.ts';

/** Words that an expression can go on after, or with. */
const JOINS = /^(new|instanceof|final|when|switch|return|throw|yield|extends|super)$/;

/** A line that ends an assignment or a `return` with a value, before one that starts with a word. */
function endsEarly(tokens: Token[]): Token | undefined {
  let isExpression = false;
  let depth = 0;
  for (const [at, token] of tokens.entries()) {
    const { kind, text } = token;
    const next = tokens[at + 1];
    if (text === '(' || text === ')') depth += text === '(' ? 1 : -1;
    if (/^[;{}]$/.test(text)) isExpression = false;
    else if (depth === 0 && (text === '=' || text === 'return')) isExpression = true;
    const isValue = kind !== 'sign' && !JOINS.test(text) && tokens[at - 1]?.text !== '@';
    const isBeforeWord =
      next?.kind === 'word' &&
      next.indent !== undefined &&
      !/^(instanceof|when|extends|super)$/.test(next.text);
    const isPattern = tokens[at - 1]?.text === 'instanceof';
    if (isExpression && depth === 0 && isValue && isBeforeWord && !isPattern) return token;
  }
  return undefined;
}

export function missingSemicolon(text: string, tokens: Token[], damage: SgNode[]): Fault | undefined {
  const [only] = damage;
  if (damage.length > 1 || !only) return undefined;
  const { start, end } = only.range();
  const isAtLineEnd = /^[ \t]*(\/\/.*)?\n/.test(text.slice(end.index));
  const line = only.kind() === ';' && isAtLineEnd ? start.line + 1 : endsEarly(tokens)?.line;
  return line !== undefined && line >= start.line && line <= end.line + 1
    ? faultAt(line, 'a `;` is missing')
    : undefined;
}
