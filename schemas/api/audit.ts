import { z } from 'zod';
import { TraceRecord } from '../records.ts';
import { Failure } from './failure.ts';
import { RECORD_KINDS } from './traces.ts';

export const Problem = z.object({
  state: z.enum(['missing', 'altered', 'rolled_back']),
  trace_id: z
    .string()
    .optional()
    .describe("Missing when the problem is with a seal, or when no seal names the message's trace"),
  stream: z.enum(['events', 'runs', 'receipts', 'seals']),
  sequence: z.int().optional(),
  detail: z.string(),
});
export type Problem = z.infer<typeof Problem>;

export const MessageState = z.enum(['intact', 'unsealed', 'erased', 'expired', 'missing', 'altered']);
export type MessageState = z.infer<typeof MessageState>;

export const Verification = z.object({
  ok: z.boolean(),
  messages: z
    .record(MessageState, z.int())
    .describe("How many of the journal's messages are in each state. A message holds one or more records"),
  records: z.int().describe('In the messages that are intact or not yet sealed'),
  seals: z.int(),
  key: z.string().describe('The id of the public key'),
  copies: z.int().describe('How many copies of a seal from outside NATS the journal was held against'),
  problem_count: z.int(),
  problems: z.array(Problem).describe('The first 1,000'),
});
export type Verification = z.infer<typeof Verification>;

/** A line of the answer to `POST /audit/verify`. The last is a `result` or an `error`. */
export const VerifyLine = z.union([
  z.object({ progress: z.object({ done: z.int(), total: z.int() }) }),
  z.object({ result: Verification }),
  Failure,
]);
export type VerifyLine = z.infer<typeof VerifyLine>;

export const AuditStatus = z.object({
  time: z.string().describe("By the hub's clock"),
  public_key: z.string(),
  key: z.string(),
  latest_seal: z
    .object({ number: z.int(), time: z.string(), text: z.string() })
    .optional()
    .describe('`text` is what `POST /audit/verify` takes as `seal`, so keep it somewhere else'),
  expired_before: z.string().optional(),
  retention_days: z.number(),
  days_of_room_left: z.number(),
});
export type AuditStatus = z.infer<typeof AuditStatus>;

export const Erasure = z.object({
  trace_id: z.string(),
  erased: z.literal(true),
  messages: z.int().describe('How many this call removed'),
  quoted_by: z.array(z.string()).describe('The traces that still hold some of its text'),
  also_erased: z.array(z.string()).describe('Those that did, and were erased with it'),
  unreadable: z.array(z.string()).describe('Damaged traces, which may quote it too'),
});
export type Erasure = z.infer<typeof Erasure>;

/** A line of the answer to `GET /audit/records`. Other fields are names, versions and counts from the record. */
export const RecordLine = z.looseObject({
  id: z.string().describe('Unique and lasting, so that a collector can drop repeats'),
  time: z.string(),
  trace_id: z.string().optional(),
  project: z.string().optional(),
  kind: z.enum([...RECORD_KINDS, 'damaged']),
  digest: z.string().describe('Of the message that holds it, as the seals have it'),
  record: TraceRecord.optional().describe('Only when content was asked for'),
});
export type RecordLine = z.infer<typeof RecordLine>;
