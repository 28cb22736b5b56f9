import { z } from 'zod';
import { cannotThinkWithTools, refusesMaxTokens } from '../families.ts';
import { packState, unpackState, type Wire } from './wire.ts';

const Request = z.looseObject({
  model: z.string(),
  messages: z.array(z.looseObject({ tool_calls: z.array(z.looseObject({})).optional() })),
});

const Answer = z.object({
  choices: z.array(
    z.object({
      finish_reason: z.string().nullish(),
      message: z.object({
        tool_calls: z
          .array(z.object({ id: z.string().nullish(), extra_content: z.unknown().optional() }))
          .nullish(),
      }),
    }),
  ),
});

/** OpenAI's chat completions. Gemini puts a call's `thought_signature` in its `extra_content`, and wants it back. */
export const completions: Wire = {
  mend(written, states) {
    const request = Request.parse(written);
    for (const [index, call] of request.messages.flatMap(({ tool_calls = [] }) => tool_calls).entries()) {
      const state = states[index];
      if (state) call.extra_content = unpackState(z.unknown(), state);
    }
    if (request.tools && cannotThinkWithTools(request.model)) request.reasoning_effort = 'none';
    // Other servers may ignore the newer name, and then have no limit.
    if (!refusesMaxTokens(request.model)) return request;
    const { max_tokens, ...rest } = request;
    return { max_completion_tokens: max_tokens, ...rest };
  },

  read(answer) {
    const [choice] = Answer.parse(answer).choices;
    return {
      isCutOff: choice?.finish_reason === 'length',
      calls: (choice?.message.tool_calls ?? []).map(({ id, extra_content }) => ({
        id,
        state: extra_content ? packState(extra_content) : undefined,
      })),
    };
  },
};
