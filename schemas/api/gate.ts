import { z } from 'zod';
import { CommitId, Name, Timestamp, TraceId } from '../names.ts';
import { CommitStatus } from '../report.ts';
import { TestName } from '../test-report.ts';

export const QuarantinedTest = TestName.extend({
  id: z.string(),
  project: Name,
  by: z.string().optional().describe('Who asked for it. Nobody did, if it is by evidence'),
  reason: z.string(),
  owners: z.array(z.string()).describe('From CODEOWNERS'),
  since: Timestamp,
  expires: Timestamp,
  clean_runs: z.int().describe('In a row, since it began'),
  ticket_url: z.string().optional(),
  ended: z.object({ time: Timestamp, why: z.string() }).optional(),
});
export type QuarantinedTest = z.infer<typeof QuarantinedTest>;

export const BuildOfTrace = z.object({
  trace_id: TraceId,
  time: Timestamp,
  job: z.string().optional(),
  number: z.int().optional(),
  commit: CommitId.optional(),
  pull_request: z.int().optional(),
});
export type BuildOfTrace = z.infer<typeof BuildOfTrace>;

const JudgedTest = TestName.extend({ verdict: z.string(), why: z.string() });
export type JudgedTest = z.infer<typeof JudgedTest>;

export const GateDecision = BuildOfTrace.extend({
  project: Name.optional(),
  state: CommitStatus.shape.state.describe("The commit's status after this result"),
  title: z.string(),
  excused: z.array(JudgedTest).describe('Of this result alone, as is `not_excused`'),
  not_excused: z.array(JudgedTest),
});
export type GateDecision = z.infer<typeof GateDecision>;

export const Hindsight = z
  .enum(['passed', 'kept_failing', 'broke_mainline', 'unknown'])
  .describe('What came of a failure. `kept_failing` and `broke_mainline` mean that it proved real');
export type Hindsight = z.infer<typeof Hindsight>;

export const GateTrial = z.object({
  project: Name,
  failed_builds: z.int().describe('The newest of the period, which were tried'),
  is_truncated: z.boolean(),
  outcomes: z
    .record(CommitStatus.shape.state, z.int())
    .describe('How many of them would have got each status'),
  excused: z.array(
    z.object({
      ...BuildOfTrace.shape,
      ...JudgedTest.shape,
      state: CommitStatus.shape.state,
      later: Hindsight.optional().describe('Left out for what was already broken, which is real and not new'),
    }),
  ),
  proved_real: z.int(),
});
export type GateTrial = z.infer<typeof GateTrial>;
