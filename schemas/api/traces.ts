import { EventType } from '../events.ts';
import type { TraceRecord } from '../records.ts';

/** An `action` is an administrative change. */
export const TRACE_TYPES = [...EventType.options, 'command', 'action'] as const;
export type TraceType = (typeof TRACE_TYPES)[number];

/** The worst of what became of a trace's work. */
export const OUTCOMES = [
  'erased',
  'dead_letter',
  'waiting',
  'pending',
  'withdrawn',
  'dismissed',
  'replied',
  'reported',
  'skipped',
  'no_work',
] as const;
export type Outcome = (typeof OUTCOMES)[number];

export interface TraceSummary {
  trace_id: string;
  /** Pass it as `before` to list older traces. */
  cursor: number;
  time: string;
  type: TraceType;
  project?: string;
  title: string;
  outcome: Outcome;
  /** A seal covers all that has happened in it so far. Who looked at it a moment ago does not count. */
  sealed: boolean;
}

export interface TraceView extends TraceSummary {
  erased: boolean;
  records: (TraceRecord & { summary: string })[];
}

export interface DeadLetter {
  trace_id: string;
  task: string;
  project?: string;
  time: string;
  reason: string;
}
