import { hash } from 'node:crypto';
import { stringify } from 'safe-stable-stringify';
import { z } from 'zod';
import { packState, type Reading, unpackState, type Wire } from './wire.ts';

const Block = z.looseObject({ type: z.string(), id: z.string().optional() });
type Block = z.infer<typeof Block>;

const Request = z.looseObject({
  messages: z.array(z.looseObject({ content: z.union([z.string(), z.array(Block)]) })),
});
type Request = z.infer<typeof Request>;

const Answer = z.object({ stop_reason: z.string().nullish(), content: z.array(Block) });

/** The thinking blocks that led to a tool call, and a hash of the request that they answered. */
const Thoughts = z.object({ after: z.string(), blocks: z.array(Block) });

const hashOf = ({ system, tools, messages }: Request) =>
  hash('sha256', stringify([system, tools, messages]), 'hex').slice(0, 16);

/** Anthropic's messages. Claude wants its thinking blocks back, but refuses them if anything before them has changed. */
export const messages: Wire = {
  mend(written, states) {
    const request = Request.parse(written);
    const waiting = [...states];
    for (const [index, message] of request.messages.entries()) {
      if (typeof message.content === 'string') continue;
      const thoughtsOf = (state: string | undefined): Block[] => {
        if (!state) return [];
        const { after, blocks } = unpackState(Thoughts, state);
        // An earlier message may have been shortened since, to make room.
        return after === hashOf({ ...request, messages: request.messages.slice(0, index) }) ? blocks : [];
      };
      const [first, ...later] = message.content
        .filter(({ type }) => type === 'tool_use')
        .map((call) => ({ call, thoughts: thoughtsOf(waiting.shift()) }));
      if (!first) continue;
      message.content = [
        ...first.thoughts,
        ...message.content.filter(({ type }) => type !== 'tool_use'),
        first.call,
        ...later.flatMap(({ call, thoughts }) => [...thoughts, call]),
      ];
    }
    return request;
  },

  read(answer, request) {
    const { stop_reason, content } = Answer.parse(answer);
    const after = hashOf(Request.parse(request));
    const calls: Reading['calls'] = [];
    const thinking: Block[] = [];
    for (const block of content) {
      if (block.type === 'thinking' || block.type === 'redacted_thinking') thinking.push(block);
      if (block.type !== 'tool_use') continue;
      const blocks = thinking.splice(0);
      calls.push({ id: block.id, state: blocks.length > 0 ? packState({ after, blocks }) : undefined });
    }
    return { isCutOff: stop_reason === 'max_tokens', calls };
  },
};
