import { z } from 'zod';
import type { ToolContracts } from './contract.ts';

export const LONGEST_MODEL_CALL_MS = 120_000;

const JsonObject = z.record(z.string(), z.unknown());

const ToolCall = z.object({
  id: z.string(),
  name: z.string(),
  arguments: JsonObject,
  state: z.string().optional().describe("The model's signed thoughts. Send it back unchanged with the call"),
});
export type ToolCall = z.infer<typeof ToolCall>;

const ModelMessage = z.discriminatedUnion('role', [
  z.strictObject({ role: z.enum(['system', 'user']), content: z.string() }),
  z.strictObject({
    role: z.literal('assistant'),
    content: z.string(),
    tool_calls: z.array(ToolCall).optional(),
  }),
  z.strictObject({ role: z.literal('tool'), content: z.string(), tool_call_id: z.string() }),
]);
export type ModelMessage = z.infer<typeof ModelMessage>;

export const modelTools = {
  model: {
    description:
      'One answer of the configured language model. Long messages are shortened to its token budget. The hub runs none of the tool calls that it returns.',
    input: z.strictObject({
      messages: z.array(ModelMessage).min(1).max(200),
      tools: z
        .array(z.strictObject({ name: z.string(), description: z.string(), parameters: JsonObject }))
        .max(50)
        .default([])
        .describe('What the model may ask for, with JSON Schema for the parameters'),
      max_tokens: z.int().positive().optional().describe("The connection's own limit still holds"),
      timeout_ms: z.int().positive().max(LONGEST_MODEL_CALL_MS).default(LONGEST_MODEL_CALL_MS),
    }),
    output: z.object({
      text: z.string(),
      tool_calls: z.array(ToolCall),
      cut_off: z.boolean().optional().describe('The text stops at the limit on output'),
      usage: z.object({ input_tokens: z.int(), output_tokens: z.int() }),
      duration_ms: z.int(),
    }),
    timeoutMs: LONGEST_MODEL_CALL_MS,
  },
} satisfies ToolContracts;
