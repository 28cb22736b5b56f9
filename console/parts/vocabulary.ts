import {
  CodeXml,
  GitPullRequest,
  Hammer,
  ListChecks,
  type LucideIcon,
  Rocket,
  Settings2,
  Siren,
  SquareTerminal,
  Ticket,
} from 'lucide-react';
import type { Outcome, TraceType } from '../../schemas/api/traces.ts';

export type Tone = 'good' | 'info' | 'warn' | 'bad' | 'busy' | 'quiet';

/** In the order of a change's life. */
export const TYPES: Record<TraceType, { label: string; Icon: LucideIcon }> = {
  issue_created: { label: 'Ticket', Icon: Ticket },
  review_code: { label: 'Pull request', Icon: GitPullRequest },
  lint_result: { label: 'Linter', Icon: ListChecks },
  test_result: { label: 'Build', Icon: Hammer },
  deployment: { label: 'Deployment', Icon: Rocket },
  incident_analysis: { label: 'Alert', Icon: Siren },
  code_request: { label: 'Editor', Icon: CodeXml },
  command: { label: 'Request', Icon: SquareTerminal },
  action: { label: 'Admin', Icon: Settings2 },
};

export const OUTCOMES: Record<Outcome, { label: string; tone: Tone }> = {
  replied: { label: 'Replied', tone: 'good' },
  reported: { label: 'Reported', tone: 'info' },
  pending: { label: 'In progress', tone: 'busy' },
  waiting: { label: 'Awaits approval', tone: 'warn' },
  dead_letter: { label: 'Dead letter', tone: 'bad' },
  withdrawn: { label: 'Request withdrawn', tone: 'quiet' },
  dismissed: { label: 'Dismissed', tone: 'quiet' },
  skipped: { label: 'Skipped', tone: 'quiet' },
  no_work: { label: 'Recorded', tone: 'quiet' },
  erased: { label: 'Erased', tone: 'quiet' },
};

export const entriesOf = <Key extends string, Value>(record: Record<Key, Value>) =>
  Object.entries(record) as [Key, Value][];

export const traceUrl = (id: string): string => `/traces/${id}`;
