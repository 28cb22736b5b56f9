import type { Severity } from '../../../../schemas/report.ts';

export interface Rule {
  id: string;
  severity: Severity;
  message: string;
  /** It is no mistake in a test or an example. */
  productionOnly?: boolean;
}

/** The rules that more than one check reports. A rule belongs here only if a match is nearly always a mistake. */
const CATALOGUE = {
  'focused-test': { severity: 'error', message: '`.only` makes the runner skip the other tests.' },
  debugger: { severity: 'warning', message: 'A breakpoint was left in.' },
  'tls-unverified': {
    severity: 'warning',
    message: 'This turns off the check of TLS certificates. Trust the server’s CA instead.',
    productionOnly: true,
  },
  'unsafe-yaml': {
    severity: 'warning',
    message: 'This loader can run code from the document. Use `yaml.safe_load`.',
    productionOnly: true,
  },
  'string-identity': {
    severity: 'warning',
    message: '`==` compares the identity of strings, not their text. Use `equals`.',
  },
  'nan-comparison': {
    severity: 'error',
    message: 'Nothing equals `NaN`, not even `NaN`. Use `isNaN`.',
    productionOnly: true,
  },
  'sql-injection': {
    severity: 'warning',
    message: 'A value is pasted into this SQL statement. Pass it as a parameter.',
    productionOnly: true,
  },
  'command-injection': {
    severity: 'error',
    message:
      'A request’s data becomes part of a command. Run a fixed program with no shell, and pass the data as an argument.',
    productionOnly: true,
  },
  'code-injection': {
    severity: 'error',
    message: 'A request’s data is run as code. Parse it instead, or look it up in a table.',
    productionOnly: true,
  },
  'unsafe-deserialization': {
    severity: 'error',
    message:
      'A request’s data is deserialised in a format that can run code. Use one that cannot, such as JSON.',
    productionOnly: true,
  },
} satisfies Record<string, Omit<Rule, 'id'>>;

export const rule = (id: keyof typeof CATALOGUE): Rule => ({ id, ...CATALOGUE[id] });
