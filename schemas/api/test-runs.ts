import { z } from 'zod';
import { BuildOfTrace } from './gate.ts';

export const TEST_OUTCOMES = ['passed', 'retried', 'failed', 'unlisted'] as const;

export const TestRun = BuildOfTrace.extend({
  attempt: z.int().optional(),
  branch: z.string().optional(),
  is_mainline: z.boolean().describe('Others build on its branch'),
  outcome: z
    .enum(TEST_OUTCOMES)
    .describe('`retried` failed, and passed on a retry. `unlisted` did not fail, but may not have run'),
  flake: z
    .enum(['retried', 'contradicted', 'came_and_went'])
    .optional()
    .describe('What shows that the code was not the cause, as in the list of flaky tests'),
  is_evidence: z.boolean().describe("A stranger's or an aborted build is none, and is not counted"),
});
export type TestRun = z.infer<typeof TestRun>;

export const TestRuns = z.object({
  results: z.int().describe("How many of the project's newest test results were read"),
  counts: z.record(z.enum(TEST_OUTCOMES), z.int()).describe('Of all builds among those'),
  flakes: z.int().describe('Among those, in the last 30 days'),
  total: z.int().describe('How many runs there are to list'),
  runs: z.array(TestRun).describe('Newest first'),
  has_gate: z.boolean(),
});
export type TestRuns = z.infer<typeof TestRuns>;
