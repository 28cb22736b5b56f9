import { z } from 'zod';
import { Timestamp, TraceId } from '../names.ts';
import { Finding } from '../report.ts';
import { TestName } from '../test-report.ts';
import type { ToolContracts } from './contract.ts';
import { testHistoryTools, WholeBuild } from './test-history.ts';

const Result = z
  .object({
    trace_id: TraceId,
    is_upload: z.boolean(),
    passed: z.boolean().describe('Neither it nor any of its tests failed'),
    failed: z.int(),
    findings: z.array(Finding).optional().describe("The gate's own, if it has judged this result"),
    is_awaited: z.boolean().describe('The gate has yet to judge it, and will'),
  })
  .describe("An upload, or the CI system's word that the build has ended");
export type CommitResult = z.infer<typeof Result>;

export const CommitBuild = WholeBuild.pick({
  is_complete: true,
  uploads: true,
  parts: true,
  passed: true,
  total: true,
  failed: true,
  skipped: true,
}).extend({
  job: z.string(),
  number: z.int(),
  is_aborted: z.boolean(),
  lost: z
    .object({ ran: z.int(), usual: z.int() })
    .optional()
    .describe('Of the suites that ran less than half of their usual tests, the one that lost most'),
  missing_suites: z.int().describe('Those that other changes always run, if this build failed without them'),
  not_rerun: z
    .int()
    .describe('Tests that failed in an earlier build of this very code, and have not run here'),
  results: z.array(Result),
});
export type CommitBuild = z.infer<typeof CommitBuild>;

export const CommitBuilds = z.object({
  builds: z.array(CommitBuild).describe('The newest of each job'),
  awaited_jobs: z.array(z.string()).describe('Names or globs of jobs that have yet to report on the commit'),
  quoted: z.array(TraceId).describe('The traces whose text is in this answer'),
});
export type CommitBuilds = z.infer<typeof CommitBuilds>;

export const gateTools = {
  commit_builds: {
    description:
      "Every job's build of this event's commit, with what the gate found in each part. It first waits for the gate's earlier runs on the commit.",
    input: testHistoryTools.test_history.input,
    output: CommitBuilds,
    timeoutMs: 120_000,
  },
  quarantined_tests: {
    description: "Those of this event's failed tests that are in quarantine.",
    input: z.strictObject({}),
    output: z.object({
      tests: z.array(TestName.extend({ is_by_evidence: z.boolean(), expires: Timestamp })),
    }),
  },
  rerun_once: {
    description:
      "Runs this event's build again, if the project's gate.rerunsPerDay allows and its job has had no re-run on this commit.",
    input: z.strictObject({}),
    output: z.object({ started: z.boolean() }),
    writes: true,
    repeatable: true,
    // The project's budget is its consent.
    approval: () => undefined,
  },
} satisfies ToolContracts;
