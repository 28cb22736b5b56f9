import { z } from 'zod';

export const Divergence = z.object({
  call: z.int().describe("Which of the run's calls it was, counting from 1"),
  tool: z.string(),
  arguments: z.unknown(),
  diff: z
    .string()
    .optional()
    .describe('From the first recorded call of this tool that was not asked for, if there is one'),
});
export type Divergence = z.infer<typeof Divergence>;

export const RunReplay = z.object({
  route: z.string(),
  agent: z.string(),
  recorded_version: z.string(),
  version: z.string().optional().describe('Missing when the agent gave no report'),
  result: z
    .enum(['identical', 'changed', 'diverged', 'failed'])
    .describe(
      '`diverged`: it asked something that was not recorded. `failed`: it gave no report for another reason',
    ),
  same_answer: z
    .boolean()
    .optional()
    .describe('Whether the new report, however it is worded, claims what the recorded one did'),
  diff: z.string().optional().describe('A unified diff from the recorded report to the new one'),
  divergence: Divergence.optional(),
  error: z.string().optional(),
  unused: z.array(z.string()).describe('The tools of the recorded calls that it no longer made'),
});
export type RunReplay = z.infer<typeof RunReplay>;

export const Replay = z.object({
  trace_id: z.string(),
  identical: z.boolean(),
  runs: z.array(RunReplay),
});
export type Replay = z.infer<typeof Replay>;

/** A page of the traces that hold a report, newest first. */
export const Replayable = z.object({
  trace_ids: z.array(z.string()),
  next: z.int().optional().describe('Pass it as `before` for the next page'),
});
export type Replayable = z.infer<typeof Replayable>;
