import type { NapiConfig, SgNode } from '@ast-grep/napi';
import { type Rule, rule } from './catalogue.ts';
import type { Lexicon } from './syntax/index.ts';

export interface TreeRule extends Rule {
  language: Lexicon;
  /** What a match's first line has. A search of the tree costs a millisecond or two, and this spares most. */
  sign: RegExp;
  find(root: SgNode): SgNode[];
  /** What the match should read instead. */
  fix?(text: string): string;
}

type Matcher = NapiConfig['rule'];

const matching = (rule: Matcher) => (root: SgNode) => root.findAll({ rule });

/** An operand of `==` or `!=`, on either side. */
const compared = (operand: Matcher): Matcher => ({
  ...operand,
  inside: { kind: 'binary_expression', has: { field: 'operator', regex: '^[=!]==?$' } },
});

const UNSAFE_LOAD =
  /^yaml\.(?:unsafe_load(_all)?\((.+)\)|load(_all)?\((.+?),\s*(?:Loader\s*=\s*)?yaml\.C?(?:Unsafe)?Loader,?\s*\))$/s;

export const TREE_RULES: TreeRule[] = [
  {
    ...rule('focused-test'),
    language: 'javascript',
    sign: /\.only\b/,
    find: matching({
      kind: 'member_expression',
      regex: String.raw`^(describe|it|test|suite|context)(\.(describe|concurrent|serial))*\.only$`,
      inside: { any: [{ kind: 'call_expression' }, { kind: 'member_expression' }] },
    }),
    fix: (text) => text.replace(/\.only$/, ''),
  },
  {
    ...rule('debugger'),
    language: 'javascript',
    sign: /debugger/,
    find: matching({ kind: 'debugger_statement' }),
  },
  {
    ...rule('debugger'),
    language: 'python',
    sign: /breakpoint\(|set_trace\(/,
    find: matching({
      kind: 'call',
      regex: String.raw`^(breakpoint|(i?pdb|pudb)\.set_trace)\(\)$`,
      inside: { kind: 'expression_statement' },
    }),
  },
  {
    ...rule('tls-unverified'),
    language: 'javascript',
    sign: /rejectUnauthorized/,
    find: matching({ kind: 'pair', regex: String.raw`^["']?rejectUnauthorized["']?\s*:\s*false$` }),
    fix: (text) => text.replace(/false$/, 'true'),
  },
  {
    ...rule('tls-unverified'),
    language: 'python',
    sign: /verify/,
    find: matching({
      kind: 'keyword_argument',
      regex: String.raw`^verify\s*=\s*False$`,
      inside: {
        inside: {
          kind: 'call',
          has: { field: 'function', regex: String.raw`\b(requests|httpx|session)\.\w+$` },
        },
      },
    }),
    fix: (text) => text.replace(/False$/, 'True'),
  },
  {
    ...rule('tls-unverified'),
    language: 'go',
    sign: /InsecureSkipVerify/,
    find: matching({ kind: 'keyed_element', regex: String.raw`^InsecureSkipVerify\s*:\s*true$` }),
    fix: (text) => text.replace(/true$/, 'false'),
  },
  {
    ...rule('unsafe-yaml'),
    language: 'python',
    sign: /yaml\./,
    find: matching({ kind: 'call', regex: `(?s)${UNSAFE_LOAD.source}` }),
    fix: (text) => text.replace(UNSAFE_LOAD, 'yaml.safe_load$1$3($2$4)'),
  },
  {
    ...rule('string-identity'),
    language: 'java',
    sign: /[=!]=\s*"|"\s*[=!]=/,
    find: matching(compared({ kind: 'string_literal' })),
  },
  {
    ...rule('nan-comparison'),
    language: 'javascript',
    sign: /NaN\b/,
    find: matching(
      compared({
        any: [{ kind: 'identifier' }, { kind: 'member_expression' }],
        regex: String.raw`^(Number\.)?NaN$`,
      }),
    ),
  },
  {
    ...rule('nan-comparison'),
    language: 'java',
    sign: /NaN\b/,
    find: matching(
      compared({
        any: [{ kind: 'identifier' }, { kind: 'field_access' }],
        regex: String.raw`^((Double|Float)\.)?NaN$`,
      }),
    ),
  },
];
