import { z } from 'zod';
import type { Wire } from './wire.ts';

const Answer = z.object({ incomplete_details: z.object({ reason: z.string().nullish() }).nullish() });

/** OpenAI's Responses API. A call that is sent back without its item's id needs no reasoning before it. */
export const responses: Wire = {
  mend: (request) => request,
  read: (answer) => ({
    isCutOff: Answer.parse(answer).incomplete_details?.reason === 'max_output_tokens',
    calls: [],
  }),
};
