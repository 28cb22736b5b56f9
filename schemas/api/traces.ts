import { z } from 'zod';
import { EventType } from '../events.ts';
import { TraceRecord } from '../records.ts';

/** An `action` is an administrative change. */
export const TRACE_TYPES = [...EventType.options, 'command', 'action'] as const;
export type TraceType = (typeof TRACE_TYPES)[number];

export const RECORD_KINDS = TraceRecord.options.map(({ shape }) => shape.kind.value);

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

export const TraceSummary = z.object({
  trace_id: z.string(),
  cursor: z.int().describe('Pass it as `before` to list older traces'),
  time: z.string(),
  type: z.enum(TRACE_TYPES),
  project: z.string().optional(),
  title: z.string(),
  outcome: z.enum(OUTCOMES),
  sealed: z
    .boolean()
    .describe(
      'A seal covers all that has happened in it so far. Who looked at it a moment ago does not count',
    ),
});
export type TraceSummary = z.infer<typeof TraceSummary>;

/** Not an intersection: in JSON Schema each half of one would refuse the other's fields. */
const SummarizedRecord = z.union(
  TraceRecord.options.map(({ shape }) => z.object({ ...shape, summary: z.string() })),
);

export const TraceView = TraceSummary.extend({
  erased: z.boolean(),
  records: z.array(SummarizedRecord),
});
export type TraceView = z.infer<typeof TraceView>;

export const DeadLetter = z.object({
  trace_id: z.string(),
  task: z.string(),
  project: z.string().optional(),
  time: z.string(),
  reason: z.string(),
  retries: z.int().describe('How many retries by hand have failed'),
});
export type DeadLetter = z.infer<typeof DeadLetter>;

/** How a run or a reply stands. */
export const TaskStatus = z.object({
  name: z.string().describe('Such as `run:ROUTE` or `reply:ROUTE:CONNECTION`'),
  route: z.string(),
  state: z
    .enum(['pending', 'paused', 'held', 'failing', 'waiting', 'done', 'skipped', 'dead'])
    .describe('`paused`, `held` and `failing` are pending too. `waiting` is for approval'),
  reason: z.string().optional(),
  retries: z.int().optional().describe('Of a dead letter: how many retries by hand have failed'),
  until: z.string().optional().describe('When it is tried next'),
});
export type TaskStatus = z.infer<typeof TaskStatus>;

export const Progress = z.object({
  messages: z.int().describe('It changes whenever anything is added to the trace'),
  tasks: z.array(TaskStatus),
});
export type Progress = z.infer<typeof Progress>;
