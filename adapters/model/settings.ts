import { z } from 'zod';
import { Duration, Secret } from '../../schemas/config/values.ts';
import { LONGEST_MODEL_CALL_MS } from '../../schemas/tools/model.ts';
import { httpSettings } from '../kit/http/client.ts';

export const ModelSettings = z.strictObject({
  ...httpSettings,
  provider: z.enum(['openai', 'anthropic']).default('openai').describe('The API that the server speaks'),
  model: z.string().min(1),
  apiKey: Secret.optional(),
  maxInputTokens: z.int().min(1000).default(16_000),
  maxOutputTokens: z.int().positive().max(16_000).default(2000),
  timeout: Duration.refine((ms) => ms <= LONGEST_MODEL_CALL_MS, 'a call may take at most 2m').prefault('60s'),
});
export type ModelSettings = z.infer<typeof ModelSettings>;
