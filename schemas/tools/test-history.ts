import { z } from 'zod';
import { CommitId } from '../names.ts';
import type { ToolContracts } from './contract.ts';

export const MOST_BASE_COMMITS = 100;

const BuildAt = z.object({ number: z.int(), commit: CommitId.optional() });
const Ended = z.object({ number: z.int(), passed: z.boolean() });

const signed = {
  signature: z.string().optional().describe('Equal for failures with a like message and the same top frames'),
  values: z.string().optional().describe('Equal if the numbers in the message are the same too'),
};

export const Streak = z
  .object({
    outcome: z
      .enum(['passed', 'failed', 'unlisted'])
      .describe('`unlisted`: the test did not fail, but the builds do not say which tests they ran'),
    ...signed,
    builds: z.int(),
    first: BuildAt,
    last: BuildAt,
  })
  .describe(
    'Builds in a row in which a test did the same. Those that skipped it or left it out do not count',
  );
export type Streak = z.infer<typeof Streak>;

const Streaks = z.array(Streak).describe('Newest first');

export const FailureHistory = z.object({
  ...signed,
  is_reported: z.boolean().describe('Another part of this build had it, and has been triaged'),
  same_code: z
    .array(Ended)
    .describe("The job's other builds of this very code that ran the test, newest first"),
  own: Streaks.describe("The job's earlier builds of this branch or pull request"),
  target: z
    .array(
      z.object({ latest: Streaks, base: Streaks.optional().describe('Of the commits in `base` or older') }),
    )
    .describe('For each job of the target branch that knows the test'),
  elsewhere: z
    .object({
      flaked_on_mainline: z.int().describe('Builds in which a retry or a rebuild of the same code passed'),
      came_and_went: z.int().describe('Mainline builds between two passes on other code'),
      flaked_in_changes: z.int().describe('Other pull requests and branches in which the same code passed'),
      failed_in_changes: z.int().describe('Other pull requests and branches that had it at all'),
      had_these_values: z.boolean().describe('One of those flakes had the same `values`'),
      values: signed.values.describe('Set if it flaked more than once, and always with these'),
    })
    .describe('This failure in the last 30 days, outside this change'),
});
export type FailureHistory = z.infer<typeof FailureHistory>;

export const WholeBuild = z.object({
  is_complete: z.boolean().describe('The CI system has ended it, or all of its declared parts have come'),
  uploads: z.int(),
  parts: z.int().optional(),
  passed: z.boolean().describe('No part of it has failed so far'),
  total: z.int(),
  failed: z.int(),
  skipped: z.int(),
  has_reported_failures: z.boolean().describe('Another part with failed tests has been triaged'),
  not_run: z
    .object({
      tests: z.int(),
      failed_in: z.int().describe('The newest build in which one of them failed'),
      ids: z.array(z.string()).optional().describe("Stand for some of their names, in a report's `if_quiet`"),
    })
    .optional()
    .describe('Tests that failed when this branch or pull request last ran them, and have not run here'),
});
export type WholeBuild = z.infer<typeof WholeBuild>;

export const TestHistory = z.object({
  build: WholeBuild,
  failures: z.array(FailureHistory).describe("One for each of the event's `tests.failures`, in that order"),
  same_code: z.array(Ended).describe("The job's other builds of this very code, newest first"),
  last_good: BuildAt.optional().describe('The newest earlier build of this line without these failures'),
  target: z
    .object({
      branch: z.string(),
      latest: z.array(Ended).describe('The newest build of each job'),
      base: z.array(Ended).describe('The newest build of each job among the commits in `base`'),
      is_base_untested: z.boolean().describe("No job has yet tested `base`'s first commit, or a later one"),
    })
    .optional(),
});
export type TestHistory = z.infer<typeof TestHistory>;

export const testHistoryTools = {
  test_history: {
    description:
      "This event's build as a whole, and how its failed tests fared in other builds. It answers with outcomes and signatures, never with another build's text.",
    input: z.strictObject({
      base: z
        .array(CommitId)
        .max(MOST_BASE_COMMITS)
        .default([])
        .describe('Where this change left its target branch, and the commits before: see git_merge_base'),
    }),
    output: TestHistory,
    timeoutMs: 120_000,
  },
} satisfies ToolContracts;
