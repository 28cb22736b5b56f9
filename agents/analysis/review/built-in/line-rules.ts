import type { Severity } from '../../../../schemas/report.ts';

export interface LineRule {
  id: string;
  severity: Severity;
  message: string;
  files: RegExp;
  pattern: RegExp;
  /** What `pattern`'s match should read instead. */
  fix?: string;
  /** The match may begin inside a string or a comment. */
  anywhere?: boolean;
  /** It is no mistake in a test or an example. */
  productionOnly?: boolean;
}

const JS = /\.([cm]?[jt]sx?|vue|svelte)$/;
const PYTHON = /\.py$/;
const CODE = /\.([cm]?[jt]sx?|py|java|kt|go|rb|rs|cs|php|c|h|cc|cpp|swift|scala|sh)$/;

const debuggerLeft = { id: 'debugger', severity: 'warning', message: 'A breakpoint was left in.' } as const;
const tlsOff = {
  id: 'tls-unverified',
  severity: 'warning',
  message: 'This turns off the check of TLS certificates. Trust the server’s CA instead.',
  productionOnly: true,
} as const;

/** A rule belongs here only if a match is nearly always a mistake. */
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
    id: 'focused-test',
    severity: 'error',
    message: '`.only` makes the runner skip the other tests.',
    files: JS,
    pattern: /^(\s*(?:describe|it|test|suite|context)(?:\.describe)?)\.only(?=[(.])/,
    fix: '$1',
  },
  { ...debuggerLeft, files: JS, pattern: /^\s*debugger;?\s*$/ },
  { ...debuggerLeft, files: PYTHON, pattern: /(^\s*|; )(breakpoint|i?pdb\.set_trace)\(\)\s*$/ },
  { ...debuggerLeft, files: /\.rb$/, pattern: /^\s*(binding\.(pry|irb)|byebug)\s*$/ },
  { ...tlsOff, files: JS, pattern: /\b(rejectUnauthorized: ?)false\b/, fix: '$1true' },
  {
    ...tlsOff,
    files: PYTHON,
    pattern: /\b((?:requests|httpx|session)\.\w+\(.*\bverify ?= ?)False\b/,
    fix: '$1True',
  },
  { ...tlsOff, files: /\.go$/, pattern: /\b(InsecureSkipVerify:\s*)true\b/, fix: '$1false' },
  {
    id: 'sql-injection',
    severity: 'warning',
    message: 'A value is pasted into this SQL statement. Pass it as a parameter.',
    files: CODE,
    pattern:
      /\b(?:execute(?:Query|Update)?|[qQ]uery(?:Row)?|create(?:Native)?Query|prepareStatement)\(\s*f?["`](?:select|update|delete)\b[^"`]*(?:=|like) ?(?:'%?(?:\$?\{(?!["'}])|" ?\+)|\$\{(?:req|request)\.|" ?\+ ?(?:req|request)\.)/i,
    productionOnly: true,
  },
  {
    id: 'unsafe-yaml',
    severity: 'warning',
    message: 'This loader can run code from the document. Use `yaml.safe_load`.',
    files: PYTHON,
    pattern: /\byaml\.(?:unsafe_load\(([\w.]+)\)|load\(([\w.]+), ?(?:Loader=)?yaml\.(?:Unsafe)?Loader\))/,
    fix: 'yaml.safe_load($1$2)',
    productionOnly: true,
  },
  {
    id: 'string-identity',
    severity: 'warning',
    message: '`==` compares the identity of strings, not their text. Use `equals`.',
    files: /\.java$/,
    pattern: /(?<=[\w)\]] ?)[=!]= ?"/,
  },
  {
    id: 'nan-comparison',
    severity: 'error',
    message: 'Nothing equals `NaN`, not even `NaN`. Use `isNaN`.',
    files: /\.([cm]?[jt]sx?|java)$/,
    pattern: /[=!]==? ?(?:Number\.|Double\.|Float\.)?NaN\b/,
    productionOnly: true,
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
