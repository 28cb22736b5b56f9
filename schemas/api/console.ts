import type { Event } from '../events.ts';
import type { RecordKind, TraceRecord } from '../records.ts';
import type { Report } from '../report.ts';
import type { Principal } from './access.ts';
import type { Outcome, TraceSummary } from './traces.ts';

export interface Viewpoint extends Principal {
  version: string;
  /** The configured projects that the principal may see. */
  project_names: string[];
}

export const PERIODS = ['1h', '24h', '7d', '30d'] as const;
export type Period = (typeof PERIODS)[number];

export type OutcomeCounts = Partial<Record<Outcome, number>>;

export interface OpenWork {
  /** Runs and replies that are still to do. */
  backlog: number;
  approvals: number;
  dead_letters: number;
}

export interface Overview extends OpenWork {
  /** Whether the principal's projects have ever had an event. */
  has_events: boolean;
  step_ms: number;
  slots: { time: string; counts: OutcomeCounts }[];
  /** Set when the period holds more traces than are counted: nothing before this time is. */
  counted_since?: string;
  reply_ms?: { median: number; p95: number; replies: number };
  spending: { project?: string; tokens: number; budget: number }[];
  /** Where webhooks go. */
  hooks: { connection: string; type: string }[];
}

export interface FlakyTest {
  project?: string;
  class_name: string;
  name: string;
  /** Builds in which it passed on the runner's own retry. */
  retried: number;
  /** Builds in which it failed, although it passed on the same code. */
  contradicted: number;
  /** Builds of a mainline in which it failed between two passes. */
  came_and_went: number;
  last: { trace_id: string; time: string };
}

export interface FlakyTests {
  /** How many test results were read. */
  results: number;
  tests: FlakyTest[];
}

/** A record without its payload. */
export interface Step {
  id: string;
  kind: RecordKind;
  time: string;
  route?: string;
  /** The tool, agent or connection. */
  subject?: string;
  summary: string;
  duration_ms?: number;
  failed?: true;
}

export interface PostedReport {
  route: string;
  agent: string;
  version: string;
  /** Missing for an issue with a security level and for another person's editor, unless the principal may read payloads. */
  report?: Report;
  deliveries: { connection: string; place: string; url?: string }[];
  undeliverable: string[];
}

export interface TraceSteps extends TraceSummary {
  event?: Pick<Event, 'url' | 'refs'> & { status?: string; asked_by?: string };
  steps: Step[];
  reports: PostedReport[];
}

/** Ties a step to its record, for those who may read both. */
export function stepIdOf(record: TraceRecord): string {
  const fields: { kind: string; time: string; route?: string; task?: string; key?: string } = record;
  return [fields.kind, fields.time, fields.route, fields.task, fields.key].filter(Boolean).join(' ');
}

/** The console's addresses, which the hub serves and its router tells apart. */
export const PAGES = {
  overview: '/',
  login: '/login',
  traces: '/traces',
  trace: '/traces/:id',
  chain: '/traces/:id/chain',
  approvals: '/approvals',
  deadLetters: '/dead-letters',
  agents: '/agents',
  flakyTests: '/flaky-tests',
} as const;
