import { Refused } from '../../schemas/errors.ts';
import type { ModelMessage } from '../../schemas/tools/model.ts';

/** Each model has a tokenizer of its own. Code and logs come to about this, and prose to more. */
const BYTES_PER_TOKEN = 3;
const SMALLEST_SHARE = 200;
const CUT = '\n[… shortened …]\n';

/** A tool call's state is no part of the prompt's text. */
const withoutState = (key: string, value: unknown) =>
  key === 'tool_calls' && Array.isArray(value) ? value.map((call) => ({ ...call, state: undefined })) : value;

const bytesOf = (value: unknown) =>
  Buffer.byteLength(typeof value === 'string' ? value : JSON.stringify(value, withoutState));

export const estimateTokens = (value: unknown): number => Math.ceil(bytesOf(value) / BYTES_PER_TOKEN);

/** A log has its failure at the end and a ticket its point at the start, so it is the middle that goes. */
function shorten(text: string, limit: number): string {
  const bytes = Buffer.from(text);
  if (bytes.length <= limit) return text;
  const half = Math.floor((limit - bytesOf(CUT)) / 2);
  const head = bytes
    .subarray(0, half)
    .toString()
    .replace(/\ufffd$/, '');
  return (
    head +
    CUT +
    bytes
      .subarray(-half)
      .toString()
      .replace(/^\ufffd+/, '')
  );
}

/** The greatest length at which these sizes, each cut to it, fit the room. */
function fairShare(sizes: number[], room: number): number {
  let left = room;
  for (const [index, size] of sizes.toSorted((a, b) => a - b).entries()) {
    const share = Math.floor(left / (sizes.length - index));
    if (size > share) return share;
    left -= size;
  }
  return Number.POSITIVE_INFINITY;
}

/** Shortens the longest messages until the prompt fits. Instructions and tool descriptions stay whole. */
export function fitPrompt(messages: ModelMessage[], tools: unknown[], maxTokens: number): ModelMessage[] {
  const cutTo = (limit: number) =>
    messages.map((message) =>
      message.role === 'system'
        ? message
        : { ...message, content: limit ? shorten(message.content, limit) : '' },
    );
  const room = maxTokens * BYTES_PER_TOKEN - bytesOf([cutTo(0), tools]);
  const sizes = messages.filter(({ role }) => role !== 'system').map(({ content }) => bytesOf(content));
  const share = fairShare(sizes, room);
  if (room < 0 || share < SMALLEST_SHARE)
    throw new Refused(
      `the prompt cannot be shortened to ${maxTokens} tokens; raise the model's maxInputTokens`,
    );
  return cutTo(share);
}
