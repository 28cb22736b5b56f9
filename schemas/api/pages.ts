/** The console runs this too, so it imports no schema: those would bring zod into its bundle. */
import type { TraceRecord } from '../records.ts';

/** The console's addresses, which the hub serves and its router tells apart. */
export const PAGES = {
  overview: '/',
  login: '/login',
  traces: '/traces',
  trace: '/traces/:id',
  chain: '/traces/:id/chain',
  proof: '/traces/:id/proof',
  causes: '/traces/:id/causes',
  approvals: '/approvals',
  deadLetters: '/dead-letters',
  agents: '/agents',
  accuracy: '/accuracy',
  cases: '/accuracy/cases',
  flakyTests: '/flaky-tests',
  testHistory: '/test-history',
  gate: '/gate',
  quarantine: '/gate/quarantine',
  machines: '/machines',
} as const;

/** The answer to someone who brings no login at all, which the login page does not show as a failure. */
export const NO_LOGIN = 'log in, or send a token as "Authorization: Bearer …"';

export const PERIODS = ['1h', '24h', '7d', '30d'] as const;
export type Period = (typeof PERIODS)[number];

/** Ties a step to its record, for those who may read both. */
export function stepIdOf(record: TraceRecord): string {
  const fields: { kind: string; time: string; route?: string; task?: string; key?: string } = record;
  return [fields.kind, fields.time, fields.route, fields.task, fields.key].filter(Boolean).join(' ');
}
