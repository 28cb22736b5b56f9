import { z } from 'zod';
import { Declaration, Grant } from '../declaration.ts';

/** The routes that the hub adds by itself, such as `+proof` and `mcp.review`, have ids that no config can give. */
export const RouteId = z.string().regex(/^[\w+][\w.-]{0,99}$/, 'give the id of a route');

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
  down: z.string().optional().describe('Why no replica serves, unless it is only started when it is wanted'),
  declaration: Declaration.optional(),
  grant: Grant.optional(),
});
export type AgentStatus = z.infer<typeof AgentStatus>;
