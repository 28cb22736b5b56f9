import type { SgNode } from '@ast-grep/napi';
import { type Fault, misplacedToken, unclosedString, unpairedBracket } from './faults.ts';
import { missingSemicolon } from './java.ts';
import { faultsInJavaScript } from './javascript.ts';
import { faultInPython } from './python.ts';
import { type Lexicon, tokensIn } from './tokens.ts';

export type { Fault, Lexicon };

export interface Text {
  text: string;
  /** ast-grep's name for the grammar. */
  parser: string;
  lexicon: Lexicon;
}

const NOT_MEANT_TO_RUN =
  /(^|[/._-])(templates?|tmpl|tpl|skeletons?|blueprints?|archetype-resources|snippets?|fixtures?|test_?data|test-data|resources|cases|invalid|broken|malformed|bad|docs?)([/._-]|$)|syntax.?error|\{\{/i;
const SIGNS_OF_OTHER_SYNTAX = [
  /\{%|<%|<\?php|<#|\{\{[#/>-]|(?<!=)\{\{ ?[a-z_.][\w.]* ?(\|[^}\n]*)?\}\}|^[ \t]*#(if|ifdef|set|foreach|include|define)\b/m,
  /^---\n/,
  /@flow\b/,
  // A notebook's commands
  /^[ \t]*[%!][a-z%]/m,
  // A conflict has a rule of its own.
  /^(<{7}|>{7}) /m,
  // A secret's mask may have taken a quote or a bracket with it.
  /(?<!["'`])\[REDACTED:|\[REDACTED:[\w-]+\](?!["'`])/,
];

/** The nodes that the parser could not place, and the empty ones that it made up. */
export const damageIn = (root: SgNode): SgNode[] =>
  root
    .findAll({ rule: { any: [{ kind: 'ERROR' }, { regex: '^$' }] } })
    .filter((node) => node.id() !== root.id() && !/content$/.test(String(node.kind())));

function faultsIn({ text, parser, lexicon }: Text, damage: SgNode[]): (Fault | undefined)[] {
  if (lexicon === 'javascript') return faultsInJavaScript(text, parser);
  const tokens = tokensIn(text, lexicon);
  const unpaired = unclosedString(tokens) ?? unpairedBracket(tokens);
  if (damage.length === 0) return unpaired ? [] : [faultInPython(tokens)];
  const general = unpaired ?? misplacedToken(tokens, lexicon);
  if (general || lexicon === 'go') return [general];
  return [lexicon === 'python' ? faultInPython(tokens) : missingSemicolon(text, tokens, damage)];
}

/**
 * A grammar lags behind its language, so that a damaged tree proves nothing. This gives the ways to place a file's
 * first error, the best first, only if the file is wrong in a way that no later version will allow.
 */
export function provenFaults(path: string, script: Text, damage: SgNode[]): Fault[] {
  const { text, lexicon } = script;
  if ((damage.length === 0 && lexicon !== 'python') || NOT_MEANT_TO_RUN.test(path)) return [];
  const faults = faultsIn(script, damage).filter((fault) => fault !== undefined);
  return faults.length > 0 && SIGNS_OF_OTHER_SYNTAX.some((sign) => sign.test(text)) ? [] : faults;
}
