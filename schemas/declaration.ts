import { z } from 'zod';
import { EventType } from './events.ts';
import { Name } from './names.ts';

export const LONGEST_RUN_MS = 24 * 3_600_000;

export const Declaration = z
  .object({
    name: Name,
    version: z.string(),
    protocol: z.int(),
    description: z.string().optional(),
    handles: z.array(EventType),
    needs: z.array(z.string()).describe('The tools that it may call'),
    constraints: z.object({
      requires: z.array(z.string()).optional().describe('Those of its needs that it cannot work without'),
      concurrency: z.int().positive().optional(),
      timeout_ms: z.int().positive().max(LONGEST_RUN_MS).optional(),
      on_request: z.boolean().optional().describe('It gets no default route'),
      on_gate: z
        .boolean()
        .optional()
        .describe('It gets no default route, but every event of a project with a gate'),
      sets_status: z
        .boolean()
        .optional()
        .describe(
          'In a project with a gate, it also gets the events that no route gives it, and replies only with its status',
        ),
    }),
  })
  .describe('What an agent tells the hub before it is sent any work');
export type Declaration = z.infer<typeof Declaration>;

export const Grant = z
  .object({
    refusal: z.string().optional().describe('Why the agent will be sent no work'),
    supported: z.array(z.string()),
    unsupported: z.array(z.object({ capability: z.string(), reason: z.string() })),
    limits: z.object({ concurrency: z.int(), timeout_ms: z.int(), calls_per_run: z.int() }),
  })
  .describe("The hub's answer to a declaration");
export type Grant = z.infer<typeof Grant>;
