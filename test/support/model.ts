import { hash } from 'node:crypto';
import { z } from 'zod';
import { Rejection, type StandInRequest, startStandIn } from '../../cli/demo/stand-ins/server.ts';
import { cleanUp } from './scratch.ts';

export const MODEL_KEY = 'stand-in-model-key';

/** What the model says: text, an object to give as JSON, or calls of tools as `[name, arguments]`. */
export type Turn = string | { calls: [string, object][] } | { answer: unknown };

/** How long a model that thinks does so, out of the limit on its output. */
const THINKING_TOKENS = 3000;

const Name = z.string().regex(/^[\w-]{1,64}$/);
const Parameters = z.looseObject({ type: z.literal('object') });

const OpenAiRequest = z.looseObject({
  model: z.string(),
  messages: z
    .array(z.looseObject({ role: z.enum(['system', 'developer', 'user', 'assistant', 'tool']) }))
    .min(1),
  tools: z
    .array(
      z.object({ type: z.literal('function'), function: z.object({ name: Name, parameters: Parameters }) }),
    )
    .min(1)
    .optional(),
});

const AnthropicRequest = z.looseObject({
  model: z.string(),
  max_tokens: z.int(),
  messages: z
    .array(
      z.object({
        role: z.enum(['user', 'assistant']),
        content: z.union([z.string().min(1), z.array(z.any()).min(1)]),
      }),
    )
    .min(1),
  tools: z.array(z.object({ name: Name, input_schema: Parameters })).optional(),
});

const refusal = (message: string) => new Rejection(400, { error: { message } });

/** In base64, as real ones are, and with what looks like an AWS key, as a real one may by chance. */
const signatureOf = (signed: unknown) =>
  `Eq/${'AKIA'}IOSFODNN7QWERTYU/${hash('sha256', JSON.stringify(signed), 'base64')}`;

/** The refusals of OpenAI's and Gemini's current models, as their users report them. */
function requireCurrent({ model, max_tokens, tools, reasoning_effort, messages }: any) {
  if (/gpt-[56]/.test(model) && max_tokens)
    throw refusal("'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.");
  if (/gpt-(5\.6|6)/.test(model) && tools && (reasoning_effort !== 'none' || model.includes('astra')))
    throw refusal('Function tools with reasoning_effort are not supported. Use /v1/responses.');
  if (!/gpt-[56]/.test(model) && reasoning_effort) throw refusal('Unrecognized argument: reasoning_effort');
  for (const [first] of messages.flatMap(({ tool_calls }: any) => (tool_calls ? [tool_calls] : [])))
    if (
      model.startsWith('gemini-3') &&
      first.extra_content?.google.thought_signature !== signatureOf(first.id)
    )
      throw refusal('Function call is missing a thought_signature');
}

/** Claude's signature binds a thinking block to all that came before it. */
function requireBound({ system, tools, messages }: any) {
  for (const [index, { content }] of messages.entries())
    for (const { type, signature } of Array.isArray(content) ? content : [])
      if (
        type === 'thinking' &&
        signature !== signatureOf(textsOf([system, tools, messages.slice(0, index)]))
      )
        throw refusal(
          'Invalid `signature` in `thinking` block. The block is bound to a different conversation.',
        );
}

const textsOf = (value: unknown): unknown[] =>
  value instanceof Object ? Object.values(value).flatMap(textsOf).sort() : [value];

function requireAnswered(asked: string[], answered: string[]) {
  if (asked.join() !== answered.join()) throw refusal('each tool call needs its result');
}

/** A loopback server that follows OpenAI's APIs or Anthropic's, with the ways of the model that a request names, and says what `reply` gives. */
export async function startModel(
  provider: 'openai' | 'openai-responses' | 'anthropic',
  reply: (body: any) => Turn | Promise<Turn> = () => 'OK',
) {
  let lastId = 0;
  async function turnFor({ json }: StandInRequest) {
    const turn = await model.reply(json);
    if (typeof turn === 'string') return { text: turn, calls: [] };
    if ('answer' in turn) return { text: JSON.stringify(turn.answer), calls: [] };
    return { text: '', calls: turn.calls.map(([name, input]) => ({ id: `call_${++lastId}`, name, input })) };
  }

  async function openai(request: StandInRequest) {
    const { messages }: { messages: any[] } = OpenAiRequest.parse(request.json);
    requireAnswered(
      messages.flatMap(({ tool_calls = [] }) => tool_calls.map(({ id }: any) => id)),
      messages.flatMap(({ tool_call_id = [] }) => tool_call_id),
    );
    const sent: any = request.json;
    requireCurrent(sent);
    const isGemini = sent.model.startsWith('gemini-3');
    if (isGemini && sent.max_tokens < THINKING_TOKENS) {
      const choices = [{ index: 0, message: { role: 'assistant' }, finish_reason: 'length' }];
      return { json: { choices, usage: { prompt_tokens: 120, completion_tokens: sent.max_tokens } } };
    }
    const { text, calls } = await turnFor(request);
    const tool_calls = calls.map(({ id, name, input }, index) => ({
      ...(isGemini && index === 0 && { extra_content: { google: { thought_signature: signatureOf(id) } } }),
      id,
      type: 'function',
      function: { name, arguments: JSON.stringify(input) },
    }));
    const message = {
      role: 'assistant',
      ...(calls.length > 0 ? { content: null, tool_calls } : { content: text }),
    };
    const choices = [{ index: 0, message, finish_reason: calls.length > 0 ? 'tool_calls' : 'stop' }];
    const usage = { prompt_tokens: 120, completion_tokens: 30, total_tokens: 150 };
    return { json: { id: 'chatcmpl-1', object: 'chat.completion', model: 'stand-in', choices, usage } };
  }

  async function responses(request: StandInRequest) {
    const { input, max_output_tokens, model: name }: any = request.json;
    const idsOf = (kind: string) =>
      input.filter(({ type }: any) => type === kind).map(({ call_id }: any) => call_id);
    requireAnswered(idsOf('function_call'), idsOf('function_call_output'));
    if (input.some(({ type, id }: any) => type === 'function_call' && id))
      throw refusal("An item of type 'function_call' was provided without its required 'reasoning' item");
    const isCutOff = name.includes('gpt-6') && max_output_tokens < THINKING_TOKENS;
    const { text, calls } = isCutOff ? { text: '', calls: [] } : await turnFor(request);
    const content = [{ type: 'output_text', text, annotations: [] }];
    const output = [
      { type: 'reasoning', id: 'rs_1', summary: [] },
      ...(text ? [{ type: 'message', id: 'msg_1', role: 'assistant', content }] : []),
      ...calls.map(({ id, name, input }) => ({
        type: 'function_call',
        id: `fc_${id}`,
        call_id: id,
        name,
        arguments: JSON.stringify(input),
      })),
    ];
    return {
      json: {
        id: 'resp_1',
        object: 'response',
        status: isCutOff ? 'incomplete' : 'completed',
        incomplete_details: isCutOff ? { reason: 'max_output_tokens' } : null,
        output,
        usage: { input_tokens: 120, output_tokens: isCutOff ? max_output_tokens : 30 },
      },
    };
  }

  async function anthropic(request: StandInRequest) {
    const blocks: any[] = AnthropicRequest.parse(request.json).messages.flatMap(({ content }) => content);
    requireAnswered(
      blocks.filter(({ type }) => type === 'tool_use').map(({ id }) => id),
      blocks.flatMap(({ tool_use_id = [] }) => tool_use_id),
    );
    const { model: name, system, tools, messages, max_tokens, thinking, temperature }: any = request.json;
    const thinks = /^claude-\w+-5/.test(name);
    if (thinks && (thinking?.type === 'disabled' || temperature !== undefined))
      throw refusal('This model takes no such parameter');
    requireBound(request.json);

    const isCutOff = thinks && max_tokens < THINKING_TOKENS;
    const { text, calls } = isCutOff ? { text: '', calls: [] } : await turnFor(request);
    const signature = signatureOf(textsOf([system, tools, messages]));
    const said =
      calls.length > 0 ? calls.map((call) => ({ type: 'tool_use', ...call })) : [{ type: 'text', text }];
    const content = [
      ...(thinks ? [{ type: 'thinking', thinking: '', signature }] : []),
      ...(isCutOff ? [] : said),
    ];
    const stop_reason = isCutOff ? 'max_tokens' : calls.length > 0 ? 'tool_use' : 'end_turn';
    const usage = { input_tokens: 120, output_tokens: isCutOff ? max_tokens : 30 };
    return {
      json: {
        id: 'msg_1',
        type: 'message',
        role: 'assistant',
        model: 'stand-in',
        content,
        stop_reason,
        usage,
      },
    };
  }

  const isOpenAi = provider !== 'anthropic';
  const server = await startStandIn({
    routes: isOpenAi
      ? { 'POST /v1/chat/completions': openai, 'POST /v1/responses': responses }
      : { 'POST /v1/messages': anthropic },
    guard({ headers }) {
      const isKnown = isOpenAi
        ? headers.authorization === `Bearer ${MODEL_KEY}`
        : headers['x-api-key'] === MODEL_KEY && headers['anthropic-version'];
      if (!isKnown) throw new Rejection(401, { error: { message: 'invalid API key' } });
    },
  });
  cleanUp(server.close);
  const url = isOpenAi ? `${server.url}/v1` : server.url;
  const model = Object.assign(server, {
    reply,
    connection: { type: 'model', provider, url, model: 'stand-in', apiKey: MODEL_KEY },
  });
  return model;
}
