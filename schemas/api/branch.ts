import { z } from 'zod';
import { PullRequestRef } from '../events.ts';
import { CommitId } from '../names.ts';
import { Severity } from '../report.ts';

export const BuildFailure = z.object({
  trace_id: z.string(),
  file: z.string().describe('From the root of the repository'),
  line: z.int().positive().describe('In the code that was built'),
  merge: PullRequestRef.pick({ target_branch: true, base_commit: true })
    .extend({ commit: CommitId.optional().describe('The merge that was built, if the build said') })
    .optional()
    .describe('For a pull request, whose build may have merged its target in and so moved the line'),
  severity: Severity,
  verdict: z.string().optional(),
  message: z.string(),
});
export type BuildFailure = z.infer<typeof BuildFailure>;

export const BranchBuild = z.object({
  state: z.enum(['failed', 'aborted', 'passed']).describe("The worst of the commit's jobs"),
  commit: CommitId.optional(),
  trace_id: z.string(),
  title: z.string().describe("The report's answer, or until there is one, the event's title"),
  verdict: z.string().optional(),
  failures: z.array(BuildFailure),
});
export type BranchBuild = z.infer<typeof BranchBuild>;

export const BranchAnswer = z.object({
  project: z.string().optional().describe('Missing if none of your projects has this repository'),
  console_url: z.string().optional().describe("The hub's `publicUrl`"),
  build: BranchBuild.optional().describe("Of the branch's newest commit that was built"),
});
export type BranchAnswer = z.infer<typeof BranchAnswer>;
