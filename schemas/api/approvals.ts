import { z } from 'zod';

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
