import { z } from 'zod';
import { Address } from './address.ts';
import { Grant } from './declaration.ts';
import { Event } from './events.ts';
import { Mark } from './grades.ts';
import { Labels, Timestamp } from './names.ts';
import { Report } from './report.ts';

const record = <Kind extends string, Shape extends z.ZodRawShape>(kind: Kind, shape: Shape) =>
  z.object({ kind: z.literal(kind), time: Timestamp, ...shape });

export const Destination = z.object({ connection: z.string(), address: Address });
export type Destination = z.infer<typeof Destination>;

/** A route as it stood when an event matched it, so that a later change of config leaves the event's work whole. */
export const MatchedRoute = z.object({
  id: z.string(),
  agent: z.string(),
  reply: z.array(z.string()),
  dry_run: z.boolean().optional(),
  unlimited: z.boolean().optional(),
  revises: z.string().optional().describe("Its report takes the place of this route's in comments"),
  relays: z
    .object({
      route: z.string(),
      to: z.array(Destination),
      proposal: z.int().optional().describe("The pull request of this route's agent that was built"),
    })
    .optional()
    .describe("It has no run, and takes another route's report to further threads"),
});
export type MatchedRoute = z.infer<typeof MatchedRoute>;

export const CommentPlace = z
  .object({ id: z.number(), time: Timestamp.optional() })
  .describe("Where a command stands among its thread's comments, in the service's own terms");
export type CommentPlace = z.infer<typeof CommentPlace>;

export const CallAnswer = z.union([
  z.object({ error: z.string(), permanent: z.boolean() }),
  z.object({ result: z.unknown() }),
]);
export type CallAnswer = z.infer<typeof CallAnswer>;

/** What each test of a build did, by keyed hashes. `docs/format.md` has the bytes. */
export const StoredOutcomes = z.union([
  z.object({ whole: z.string() }),
  z.object({ like: z.string().describe("The id of another record's whole list"), changes: z.string() }),
]);
export type StoredOutcomes = z.infer<typeof StoredOutcomes>;

export const DECISIONS = ['approved', 'rejected', 'expired', 'withdrawn'] as const;

/** What a trace is made of. `docs/format.md` describes how records are stored. */
export const TraceRecord = z.discriminatedUnion('kind', [
  record('webhook', {
    connection: z.string(),
    endpoint: z.string().optional(),
    headers: Labels,
    query: Labels,
    body: z.string(),
    encoding: z.enum(['utf8', 'base64']),
  }),
  record('event', { event: Event, outcomes: StoredOutcomes.optional() }),
  record('routing', { routes: z.array(MatchedRoute), reason: z.string().optional() }),
  record('dispatch', {
    route: z.string(),
    agent: z.string(),
    version: z.string(),
    attempt: z.int(),
    grant: Grant,
    event: Event.optional().describe(
      'What the agent was given, where its services had more to say than the webhook',
    ),
    outcomes: StoredOutcomes.optional(),
  }),
  record('call', {
    route: z.string(),
    version: z.string(),
    key: z.string().describe('A hash of the tool and its arguments, and which occurrence of them this is'),
    tool: z.string(),
    arguments: z.unknown(),
    answer: CallAnswer,
    duration_ms: z.number(),
  }),
  record('approval_request', {
    id: z.string().optional().describe('By which a person decides it'),
    route: z.string(),
    key: z.string(),
    tool: z.string(),
    arguments: z.unknown(),
    reason: z.string(),
    expires: Timestamp,
  }),
  record('approval', {
    id: z.string().optional().describe('That of its request'),
    route: z.string(),
    key: z.string(),
    decision: z.enum(DECISIONS),
    user: z.string(),
    note: z.string().optional(),
  }),
  // Written before a call that changes something, so that a crash during it does not go unnoticed.
  record('intent', { route: z.string(), key: z.string(), tool: z.string() }),
  record('report', {
    route: z.string(),
    agent: z.string(),
    version: z.string(),
    report: Report,
    calls: z.array(z.string()).describe('The keys of the calls that this report rests on'),
    destinations: z.array(Destination),
    undeliverable: z
      .array(z.string())
      .optional()
      .describe('Why a reply that the route asks for has nowhere to go'),
  }),
  record('delivery', {
    task: z.string(),
    connection: z.string(),
    address: Address,
    action: z.enum(['sent', 'created', 'updated']),
    url: z.string().optional(),
  }),
  record('skipped', { task: z.string(), reason: z.string() }),
  record('deferred', { task: z.string(), reason: z.string(), until: Timestamp }),
  record('failure', { task: z.string(), reason: z.string(), attempt: z.int(), retry_at: Timestamp }),
  record('dead_letter', { task: z.string(), reason: z.string() }),
  record('grade', {
    route: z.string(),
    agent: z.string(),
    grade: Mark,
    user: z.string().optional().describe('Who marked the report. Without one, later events have scored it'),
    note: z.string().optional(),
    why: z.string().optional().describe('What those events show'),
    evidence: z.string().optional().describe('The trace that shows it, or that holds the command'),
  }),
  record('action', {
    user: z.string(),
    action: z.string().describe('What a person did, such as "retry" or "read"'),
    target: z.string().optional(),
    address: Address.optional().describe('The thread in which a command was given'),
    comment: CommentPlace.optional(),
  }),
]);
export type TraceRecord = z.infer<typeof TraceRecord>;
export type RecordKind = TraceRecord['kind'];
export type RecordOf<Kind extends RecordKind> = Extract<TraceRecord, { kind: Kind }>;

export const ofKind = <Kind extends RecordKind>(records: readonly TraceRecord[], kind: Kind) =>
  records.filter((record): record is RecordOf<Kind> => record.kind === kind);

export const now = (): string => new Date().toISOString();
