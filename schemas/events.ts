import { z } from 'zod';
import { CodeRequest } from './editor.ts';
import { Source } from './envelope.ts';
import { LintRun } from './lint-run.ts';
import { CommitId, Labels, Name, Timestamp, TraceId } from './names.ts';
import { TestReport } from './test-report.ts';

export const EventType = z.enum([
  'test_result',
  'issue_created',
  'incident_analysis',
  'review_code',
  'deployment',
  'code_request',
  'lint_result',
]);
export type EventType = z.infer<typeof EventType>;

export const PullRequestRef = z.object({
  number: z.int().positive(),
  url: z.string().optional(),
  target_branch: z.string().optional(),
  base_commit: CommitId.optional(),
  head_commit: CommitId.optional().describe(
    "Set only by the forge, and only if the event's commit belongs to this pull request",
  ),
});
export type PullRequestRef = z.infer<typeof PullRequestRef>;

export const BuildRef = z.object({
  job: z.string().describe('The full name, with its folders: "shop/api/main"'),
  number: z.int().nonnegative(),
  attempt: z.int().positive().optional().describe('From 1, where a re-run keeps the number of its build'),
  path: z.string().optional().describe('Relative to the build server, escaped as that server sent it'),
  url: z.string().optional(),
});
export type BuildRef = z.infer<typeof BuildRef>;

export const References = z.object({
  repository: z.string().optional().describe('Its name on the forge, or else its clone URL'),
  commit: CommitId.optional(),
  branch: z.string().optional(),
  pull_request: PullRequestRef.optional(),
  issue: z.object({ key: z.string(), id: z.string().optional() }).optional(),
  build: BuildRef.optional(),
  service: z.string().optional(),
});
export type References = z.infer<typeof References>;

export const Series = z
  .object({
    key: z.string().describe('What is reported on again and again: a job, a pull request, an alert group'),
    order: z.number().describe("The source's own order, such as a build number or an update time"),
    part: z.string().optional().describe('Tells apart events of one order that add to each other'),
    replaces: z.string().optional().describe('The commit that a push put aside, if the source says'),
  })
  .describe('A later event of a series supersedes an earlier one');
export type Series = z.infer<typeof Series>;

const common = {
  trace_id: TraceId,
  title: z.string(),
  timestamp: Timestamp.describe('When it happened, or else when it was received'),
  source: Source.extend({ connection: Name.optional() }),
  project: Name.optional(),
  url: z.string().optional(),
  refs: References,
  from_fork: z.boolean(),
  visibility: z
    .enum(['private', 'public'])
    .optional()
    .describe('Of the repository; unknown counts as public'),
  series: Series.optional(),
  quiet: z.string().optional().describe('Why this event starts no run by default'),
};

export const TestResultEvent = z.object({
  type: z.literal('test_result'),
  ...common,
  result: z.enum(['passed', 'failed', 'aborted']),
  tests: TestReport.optional(),
  log: z.string().optional().describe('The end of the console log, when the sender included it'),
  is_cut_short: z.boolean().optional().describe('It failed, and it or one of its jobs was also aborted'),
  parts: z.int().positive().optional().describe('How many uploads make up this build, if the sender said'),
  merge_commit: CommitId.optional().describe(
    "What was really tested, when the build merged the event's commit into its target locally",
  ),
});
export type TestResultEvent = z.infer<typeof TestResultEvent>;

export const IssueCreatedEvent = z.object({
  type: z.literal('issue_created'),
  ...common,
  issue: z.object({
    key: z.string(),
    project: z.string(),
    summary: z.string(),
    description: z.string().describe('Plain text, with "# " headings, "- " or "1. " items and fenced code'),
    kind: z.string().optional().describe('Such as "Bug" or "Story"'),
    priority: z.string().optional(),
    labels: z.array(z.string()),
    components: z.array(z.string()),
    restricted: z.boolean().describe('It has a security level, and is never quoted outside itself'),
  }),
});
export type IssueCreatedEvent = z.infer<typeof IssueCreatedEvent>;

const AlertStatus = z.enum(['firing', 'resolved']);

export const Alert = z.object({
  status: AlertStatus,
  labels: Labels,
  annotations: Labels,
  starts_at: Timestamp.optional(),
  ends_at: Timestamp.optional(),
  expression: z.string().optional().describe("The rule's PromQL"),
  url: z.string().optional(),
});
export type Alert = z.infer<typeof Alert>;

export const IncidentEvent = z.object({
  type: z.literal('incident_analysis'),
  ...common,
  status: AlertStatus,
  labels: Labels.describe('Those that all of the alerts share'),
  alerts: z.array(Alert),
});
export type IncidentEvent = z.infer<typeof IncidentEvent>;

export const ReviewCodeEvent = z.object({
  type: z.literal('review_code'),
  ...common,
  description: z.string().optional(),
  diff: z.string().optional().describe('A unified diff to review instead of a pull request'),
});
export type ReviewCodeEvent = z.infer<typeof ReviewCodeEvent>;

export const LintResultEvent = z.object({
  type: z.literal('lint_result'),
  ...common,
  runs: z.array(LintRun),
  merge_commit: CommitId.optional().describe(
    "What was really checked, when the build merged the event's commit into its target locally",
  ),
});
export type LintResultEvent = z.infer<typeof LintResultEvent>;

export const DeploymentEvent = z.object({
  type: z.literal('deployment'),
  ...common,
  environment: z.string(),
  production: z.boolean(),
  version: z.string().optional(),
});
export type DeploymentEvent = z.infer<typeof DeploymentEvent>;

/** What an editor's `generate_code`, `generate_test` and `optimize_code` become. No webhook gives it. */
export const CodeRequestEvent = z.object({
  type: z.literal('code_request'),
  ...common,
  request: CodeRequest,
});

export const Event = z.discriminatedUnion('type', [
  TestResultEvent,
  IssueCreatedEvent,
  IncidentEvent,
  ReviewCodeEvent,
  DeploymentEvent,
  CodeRequestEvent,
  LintResultEvent,
]);
export type Event = z.infer<typeof Event>;
export type EventOf<Type extends EventType> = Extract<Event, { type: Type }>;

/** An event as an adapter makes it. The hub adds the trace, the project and, if it is missing, the time. */
export type DraftEvent = {
  [Type in EventType]: Omit<EventOf<Type>, 'trace_id' | 'project' | 'timestamp'> & { timestamp?: string };
}[EventType];

/** How a build ended, or whether an alert is firing. */
export function statusOf(event: Event): string | undefined {
  if (event.type === 'test_result') return event.result;
  return event.type === 'incident_analysis' ? event.status : undefined;
}
