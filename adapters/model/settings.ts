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
    url: httpSettings.url.describe(
      "The only place that the key goes to. The provider's own service unless set",
    ),
    provider: z
      .enum(['openai', 'openai-responses', 'anthropic'])
      .default('openai')
      .describe('The API that the server speaks. `openai` is chat completions'),
    model: z.string().min(1).describe('Its name on that server'),
    apiKey: Secret.optional().describe('Never taken from the environment unless the config names a variable'),
    maxInputTokens: z
      .int()
      .min(1000)
      .default(16_000)
      .describe(
        "A longer prompt loses the middle of its longest messages. A token is reckoned as three bytes. Keep it within the model's context",
      ),
    maxOutputTokens: z
      .int()
      .positive()
      .max(MOST_OUTPUT_TOKENS)
      .optional()
      .describe(
        'Thinking counts against it. Unless set 2000, or for a model that thinks 16000, which is the most',
      ),
    timeout: Duration.refine((ms) => ms <= LONGEST_MODEL_CALL_MS, 'a call may take at most 2m')
      .optional()
      .describe('For one call. Unless set 60s, or for a model that thinks 2m, which is the most'),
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
