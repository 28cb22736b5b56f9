import { z } from 'zod';
import { DECISIONS } from '../records.ts';

export const PendingApproval = z.object({
  id: z.string(),
  trace_id: z.string(),
  project: z.string().optional(),
  agent: z.string(),
  time: z.string(),
  expires: z.string(),
  reason: z.string(),
  tool: z.string(),
  arguments: z.unknown().describe('Exactly what will be done. A `patch` among them is a unified diff'),
});
export type PendingApproval = z.infer<typeof PendingApproval>;

/** How a request for approval ended, and what came of that. */
export const Decision = z.object({
  id: z.string().optional().describe('That of the request'),
  time: z.string(),
  tool: z.string().optional(),
  decision: z.enum(DECISIONS),
  user: z.string(),
  note: z.string().optional(),
  call: z
    .enum(['pending', 'made', 'failed', 'not_made', 'unknown'])
    .describe('`unknown` if the call was begun, and no answer to it was recorded'),
  pull_request: z
    .object({ number: z.int(), url: z.string().optional() })
    .optional()
    .describe('The one that the call opened'),
});
export type Decision = z.infer<typeof Decision>;
