import { z } from 'zod';

export const KeyStatus = z.object({
  data_key: z.string().describe('The id of the data key that new records are written with'),
  wrapping_key: z.string().describe('What new keys are wrapped with'),
  stored: z
    .array(z.object({ wrapping_key: z.string(), keys: z.int() }))
    .describe('How many stored keys each wrapping key holds'),
  outdated: z.int().describe('How many of them a rewrap would move'),
});
export type KeyStatus = z.infer<typeof KeyStatus>;
