import { z } from 'zod';
import { BuildRef } from '../events.ts';
import { CommitId } from '../names.ts';
import type { ToolContracts } from './contract.ts';

export const buildTools = {
  build_details: {
    description:
      "The commits in this event's build, the job's last green build, and child builds that failed. Use it to bound the search for a cause.",
    input: z.strictObject({}),
    output: z.object({
      changes: z.array(z.object({ commit: CommitId, subject: z.string(), paths: z.array(z.string()) })),
      last_green: z.object({ number: z.int(), commit: CommitId.optional() }).optional(),
      failed_children: z.array(BuildRef),
    }),
    timeoutMs: 120_000,
  },
  build_log: {
    description:
      "The console log of this event's build, or of one of its failed children. Use it when no test failed. Of a long log, only the end is given.",
    input: z.strictObject({
      child: z.int().nonnegative().optional().describe('A position in `failed_children` of build_details'),
    }),
    output: z.object({
      text: z.string(),
      first_line: z.int().describe('The number of the first line given'),
    }),
    timeoutMs: 120_000,
  },
  rerun_build: {
    description:
      "Runs the failed jobs of this event's build again, or on Jenkins the whole build. Use it for a flake or an outage. The result comes as an event of its own.",
    input: z.strictObject({}),
    output: z.object({ started: z.boolean().describe('False if it had been run again already') }),
    writes: true,
    repeatable: true,
  },
} satisfies ToolContracts;
