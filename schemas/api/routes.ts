import { z } from 'zod';
import { Declaration, Grant } from '../declaration.ts';

export const RouteStatus = z.object({
  id: z.string(),
  agent: z.string(),
  on: z.array(z.string()),
  reply: z.array(z.string()),
  paused: z.boolean(),
  dry_run: z.boolean(),
  pending_runs: z.int(),
  pending_replies: z.int(),
});
export type RouteStatus = z.infer<typeof RouteStatus>;

export const AgentStatus = z.object({
  name: z.string(),
  replicas: z.int(),
  declaration: Declaration.optional(),
  grant: Grant.optional(),
});
export type AgentStatus = z.infer<typeof AgentStatus>;
