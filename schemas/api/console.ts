import { z } from 'zod';
import { References } from '../events.ts';
import { Report } from '../report.ts';
import { TestCase, TestReport } from '../test-report.ts';
import { Principal } from './access.ts';
import { OUTCOMES, RECORD_KINDS, TraceSummary } from './traces.ts';

export const Viewpoint = Principal.extend({
  version: z.string(),
  project_names: z.array(z.string()).describe('The configured projects that the principal may see'),
});
export type Viewpoint = z.infer<typeof Viewpoint>;

export const OutcomeCounts = z.partialRecord(z.enum(OUTCOMES), z.int());
export type OutcomeCounts = z.infer<typeof OutcomeCounts>;

export const OpenWork = z.object({
  backlog: z.int().describe('Runs and replies that are still to do'),
  approvals: z.int(),
  dead_letters: z.int(),
});
export type OpenWork = z.infer<typeof OpenWork>;

export const Overview = OpenWork.extend({
  has_events: z.boolean().describe("Whether the principal's projects have ever had an event"),
  agents_down: z.array(z.object({ name: z.string(), reason: z.string() })),
  step_ms: z.int(),
  slots: z.array(z.object({ time: z.string(), counts: OutcomeCounts })),
  counted_since: z
    .string()
    .optional()
    .describe('Set when the period holds more traces than are counted: nothing before this time is'),
  reply_ms: z.object({ median: z.number(), p95: z.number(), replies: z.int() }).optional(),
  spending: z.array(z.object({ project: z.string().optional(), tokens: z.int(), budget: z.number() })),
  hooks: z.array(z.object({ connection: z.string(), type: z.string() })).describe('Where webhooks go'),
});
export type Overview = z.infer<typeof Overview>;

export const FlakyTest = z.object({
  project: z.string().optional(),
  class_name: z.string(),
  name: z.string(),
  retried: z.int().describe("Builds in which it passed on the runner's own retry"),
  contradicted: z.int().describe('Builds in which it failed, although it passed on the same code'),
  came_and_went: z.int().describe('Builds of a mainline in which it failed between two passes'),
  last: z.object({ trace_id: z.string(), time: z.string() }),
});
export type FlakyTest = z.infer<typeof FlakyTest>;

export const FlakyTests = z.object({
  results: z.int().describe('How many test results were read'),
  tests: z.array(FlakyTest),
});
export type FlakyTests = z.infer<typeof FlakyTests>;

/** A record without its payload. */
export const Step = z.object({
  id: z.string(),
  kind: z.enum(RECORD_KINDS),
  time: z.string(),
  route: z.string().optional(),
  subject: z.string().optional().describe('The tool, agent or connection'),
  summary: z.string(),
  duration_ms: z.number().optional(),
  failed: z.literal(true).optional(),
});
export type Step = z.infer<typeof Step>;

export const PostedReport = z.object({
  route: z.string(),
  agent: z.string(),
  version: z.string(),
  report: Report.optional().describe(
    "Missing for an issue with a security level and for another person's editor, unless the principal may read payloads",
  ),
  deliveries: z.array(z.object({ connection: z.string(), place: z.string(), url: z.string().optional() })),
  undeliverable: z.array(z.string()),
});
export type PostedReport = z.infer<typeof PostedReport>;

export const FailedTests = TestReport.pick({ total: true, failed: true }).extend({
  failures: z
    .array(
      TestCase.pick({ class_name: true, name: true, job: true }).extend({
        retried: z.boolean().describe('It passed on a retry, and does not count as failed'),
      }),
    )
    .describe('All that the event names'),
});
export type FailedTests = z.infer<typeof FailedTests>;

export const TraceSteps = TraceSummary.extend({
  event: z
    .object({
      url: z.string().optional(),
      refs: References,
      status: z.string().optional(),
      tests: FailedTests.optional(),
      asked_by: z.string().optional(),
    })
    .optional(),
  steps: z.array(Step),
  reports: z.array(PostedReport),
});
export type TraceSteps = z.infer<typeof TraceSteps>;
