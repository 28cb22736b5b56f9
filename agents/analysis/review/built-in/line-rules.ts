import { type Rule, rule } from './catalogue.ts';

export interface LineRule extends Rule {
  files: RegExp;
  pattern: RegExp;
  /** What `pattern`'s match should read instead. */
  fix?: string;
  /** The match may begin inside a string or a comment. */
  anywhere?: boolean;
}

const JS = /\.([cm]?[jt]sx?|vue|svelte)$/;
const PYTHON = /\.py$/;
const CODE = /\.([cm]?[jt]sx?|py|java|kt|go|rb|rs|cs|php|c|h|cc|cpp|swift|scala|sh)$/;

/** Those that match `anywhere` need no tree. The others stand in for the tree's rules where there is none. */
export const LINE_RULES: LineRule[] = [
  {
    id: 'conflict-marker',
    severity: 'error',
    message: 'A merge conflict was left unresolved.',
    files: /(?<!\.md|\.rst|\.adoc|\.txt)$/,
    pattern: /^<{7} \S/,
    anywhere: true,
  },
  {
    ...rule('focused-test'),
    files: JS,
    pattern: /^(\s*(?:describe|it|test|suite|context)(?:\.describe)?)\.only(?=[(.])/,
    fix: '$1',
  },
  { ...rule('debugger'), files: JS, pattern: /^\s*debugger;?\s*$/ },
  { ...rule('debugger'), files: PYTHON, pattern: /(^\s*|; )(breakpoint|i?pdb\.set_trace)\(\)\s*$/ },
  { ...rule('debugger'), files: /\.rb$/, pattern: /^\s*(binding\.(pry|irb)|byebug)\s*$/ },
  { ...rule('tls-unverified'), files: JS, pattern: /\b(rejectUnauthorized: ?)false\b/, fix: '$1true' },
  {
    ...rule('tls-unverified'),
    files: PYTHON,
    pattern: /\b((?:requests|httpx|session)\.\w+\(.*\bverify ?= ?)False\b/,
    fix: '$1True',
  },
  { ...rule('tls-unverified'), files: /\.go$/, pattern: /\b(InsecureSkipVerify:\s*)true\b/, fix: '$1false' },
  {
    ...rule('sql-injection'),
    files: CODE,
    pattern:
      /\b(?:execute(?:Query|Update)?|[qQ]uery(?:Row)?|create(?:Native)?Query|prepareStatement)\(\s*f?["`](?:select|update|delete)\b[^"`]*(?:=|like) ?(?:'%?(?:\$?\{(?!["'}])|" ?\+)|\$\{(?:req|request)\.|" ?\+ ?(?:req|request)\.)/i,
  },
  {
    ...rule('unsafe-yaml'),
    files: PYTHON,
    pattern: /\byaml\.(?:unsafe_load\(([\w.]+)\)|load\(([\w.]+), ?(?:Loader=)?yaml\.(?:Unsafe)?Loader\))/,
    fix: 'yaml.safe_load($1$2)',
  },
  {
    ...rule('string-identity'),
    files: /\.java$/,
    pattern: /(?<=[\w)\]] ?)[=!]= ?"/,
  },
  {
    ...rule('nan-comparison'),
    files: /\.([cm]?[jt]sx?|java)$/,
    pattern: /[=!]==? ?(?:Number\.|Double\.|Float\.)?NaN\b/,
  },
  {
    id: 'hidden-direction',
    severity: 'error',
    message: 'An invisible character reverses the text here, so this code does not read as it runs.',
    files: CODE,
    pattern: /[\u202d\u202e]/,
    anywhere: true,
    productionOnly: true,
  },
  {
    id: 'workflow-injection',
    severity: 'error',
    message: 'Text that anyone can write is pasted into a shell command. Pass it through `env`.',
    files: /^\.(github|gitea)\/workflows\//,
    pattern:
      /^[\s-]*(?:run: |echo |git ).*\$\{\{ ?github\.(?:head_ref|event\.(?:issue|pull_request|comment|review|head_commit)\.(?:title|body|message|head\.ref)) ?\}\}/,
    anywhere: true,
  },
];
