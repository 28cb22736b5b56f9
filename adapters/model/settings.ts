import { z } from 'zod';
import { Duration, Secret } from '../../schemas/config/values.ts';
import { LONGEST_MODEL_CALL_MS } from '../../schemas/tools/model.ts';
import { httpSettings } from '../kit/http/client.ts';
import { mayNeedResponses, thinksByDefault } from './families.ts';

const MOST_OUTPUT_TOKENS = 16_000;

const USUAL = { maxOutputTokens: 2000, timeout: 60_000 };
const WITH_THINKING = { maxOutputTokens: MOST_OUTPUT_TOKENS, timeout: LONGEST_MODEL_CALL_MS };

export const ModelSettings = z
  .strictObject({
    ...httpSettings,
    provider: z
      .enum(['openai', 'openai-responses', 'anthropic'])
      .default('openai')
      .describe('The API that the server speaks'),
    model: z.string().min(1),
    apiKey: Secret.optional(),
    maxInputTokens: z.int().min(1000).default(16_000),
    maxOutputTokens: z.int().positive().max(MOST_OUTPUT_TOKENS).optional(),
    timeout: Duration.refine((ms) => ms <= LONGEST_MODEL_CALL_MS, 'a call may take at most 2m').optional(),
  })
  .transform(({ provider, maxOutputTokens, timeout, ...settings }) => {
    const defaults = thinksByDefault(settings.model) ? WITH_THINKING : USUAL;
    const isOpenAiItself =
      provider === 'openai' && (!settings.url || new URL(settings.url).host === 'api.openai.com');
    return {
      ...settings,
      provider: isOpenAiItself && mayNeedResponses(settings.model) ? 'openai-responses' : provider,
      maxOutputTokens: maxOutputTokens ?? defaults.maxOutputTokens,
      timeout: timeout ?? defaults.timeout,
    };
  });
export type ModelSettings = z.infer<typeof ModelSettings>;
