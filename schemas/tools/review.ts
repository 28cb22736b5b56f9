import { z } from 'zod';
import { LintRun } from '../lint-run.ts';
import { TraceId } from '../names.ts';
import type { ToolContracts } from './contract.ts';

/** What a report tells a maintainer to say. The hub obeys it only if a review of that pull request has. */
export const acceptCommand = (id: string): string => `/signalbox accept ${id}`;

export const reviewTools = {
  review_context: {
    description:
      "What a review of this event's pull request needs besides the change: the linters' results for its commit, and what maintainers have accepted. When either changes, the hub repeats the event.",
    input: z.strictObject({}),
    output: z.object({
      has_gate: z.boolean(),
      lint_runs: z
        .array(
          LintRun.extend({ is_of_merge: z.boolean().describe('It saw the commit merged into its target') }),
        )
        .describe("Of each job's newest build"),
      has_older_uploads: z.boolean().describe('The commit has more uploads than were read'),
      accepted: z.array(z.object({ id: z.string(), user: z.string() })).describe('By `/signalbox accept ID`'),
      quoted: z.array(TraceId).describe('The traces whose text is in this answer'),
    }),
  },
} satisfies ToolContracts;
