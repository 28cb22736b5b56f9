import type { RecordKind, TraceRecord } from '../records.ts';

export interface Problem {
  state: 'missing' | 'altered' | 'rolled_back';
  /** Missing when the problem is with a seal, or when no seal names the message's trace. */
  trace_id?: string;
  stream: 'events' | 'runs' | 'receipts' | 'seals';
  sequence?: number;
  detail: string;
}

export type MessageState = 'intact' | 'unsealed' | 'erased' | 'expired' | 'missing' | 'altered';

export interface Verification {
  ok: boolean;
  /** How many of the journal's messages are in each state. A message holds one or more records. */
  messages: Record<MessageState, number>;
  /** In the messages that are intact or not yet sealed. */
  records: number;
  seals: number;
  /** The id of the public key. */
  key: string;
  /** How many copies of a seal from outside NATS the journal was held against. */
  copies: number;
  problem_count: number;
  /** The first 1,000. */
  problems: Problem[];
}

/** A line of the answer to `POST /audit/verify`. The last is a `result` or an `error`. */
export type VerifyLine =
  { progress: { done: number; total: number } } | { result: Verification } | { error: string };

export interface AuditStatus {
  /** By the hub's clock. */
  time: string;
  public_key: string;
  key: string;
  /** `text` is what `POST /audit/verify` takes as `seal`, so keep it somewhere else. */
  latest_seal?: { number: number; time: string; text: string };
  expired_before?: string;
  retention_days: number;
  days_of_room_left: number;
}

export interface Erasure {
  trace_id: string;
  erased: true;
  /** How many this call removed. */
  messages: number;
  /** The traces that still hold some of its text. */
  quoted_by: string[];
  /** Those that did, and were erased with it. */
  also_erased: string[];
  /** Damaged traces, which may quote it too. */
  unreadable: string[];
}

/** A line of the answer to `GET /audit/records`. Other fields are names, versions and counts from the record. */
export interface RecordLine {
  /** Unique and lasting, so that a collector can drop repeats. */
  id: string;
  time: string;
  trace_id?: string;
  project?: string;
  kind: RecordKind | 'damaged';
  /** Of the message that holds it, as the seals have it. */
  digest: string;
  /** Only when content was asked for. */
  record?: TraceRecord;
}
