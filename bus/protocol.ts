import { z } from 'zod';
import { Declaration, Grant } from '../schemas/declaration.ts';
import { Envelope } from '../schemas/envelope.ts';

/** The MCP service that an agent's replicas offer to any hub. Its one tool takes `{ event }` and returns a `RunResult`. */
export const WORK_SERVICE = 'work';
export const RUN_TOOL = 'run';

/** Where every hub hears an agent's heartbeats. */
export const HEARTBEATS = 'heartbeats';
export const HEARTBEAT_MS = 1000;
/** In heartbeats. They are counted, not timed, so that a stall of the listener is not mistaken for an agent's death. */
export const USUAL_SILENT_BEATS = 6;

export const RunMeta = Envelope.extend({
  broker: z.string().describe("The dispatching hub's tool service"),
  run_token: z.string().describe('Opens that service for this attempt alone'),
  supported: z.array(z.string()),
  silentBeats: z
    .int()
    .default(USUAL_SILENT_BEATS)
    .describe('How many heartbeats the run may keep the replica from sending'),
});
export type RunMeta = z.infer<typeof RunMeta>;

/** Replicas may differ during an upgrade, so the answer says which version gave it. */
export const RunResult = z.object({ version: z.string(), report: z.unknown().optional() });
export type RunResult = z.infer<typeof RunResult>;

export const Heartbeat = z.object({
  jsonrpc: z.literal('2.0'),
  method: z.literal('signalbox/heartbeat'),
  params: z.object({
    declaration: Declaration,
    state: z.enum(['declaring', 'serving', 'leaving']).describe('A hub answers "declaring" with a grant'),
    service: z
      .string()
      .regex(/^[\w-]+$/)
      .default(WORK_SERVICE)
      .describe('Where it takes runs'),
    runs: z.array(z.string()).describe('The message ids of the runs in hand'),
  }),
});
export type Heartbeat = z.infer<typeof Heartbeat>;

export const GrantNotice = z.object({
  jsonrpc: z.literal('2.0'),
  method: z.literal('signalbox/grant'),
  params: Grant,
});
export type GrantNotice = z.infer<typeof GrantNotice>;
