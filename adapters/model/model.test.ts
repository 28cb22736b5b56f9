import fc from 'fast-check';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { redactor } from '../../hub/policy/redact.ts';
import { Refused, Unavailable } from '../../schemas/errors.ts';
import { modelTools } from '../../schemas/tools/model.ts';
import { startSink } from '../../test/support/http.ts';
import { MODEL_KEY, startModel } from '../../test/support/model.ts';
import { estimateTokens, fitPrompt } from './budget.ts';
import adapter from './index.ts';

const connect = ({ type: _type, ...settings }: any) =>
  adapter.connect(adapter.settings.parse(settings), { name: 'llm' });

function ask(settings: any, args = {}) {
  const parsed = modelTools.model.input.parse({ messages: [{ role: 'user', content: 'Why?' }], ...args });
  return connect(settings).tools.model(parsed, { signal: new AbortController().signal } as any);
}

afterEach(() => vi.unstubAllEnvs());

describe.each(['openai', 'openai-responses', 'anthropic'] as const)('%s', (provider) => {
  test('gives text and usage, within the limit on output', async () => {
    const model = await startModel(provider, () => 'Because.');

    const result = await ask({ ...model.connection, maxOutputTokens: 500 }, { max_tokens: 9000 });

    expect(result).toMatchObject({
      text: 'Because.',
      tool_calls: [],
      usage: { input_tokens: 120, output_tokens: 30 },
    });
    const limit =
      provider === 'openai-responses' ? { max_output_tokens: 500, store: false } : { max_tokens: 500 };
    expect(model.requests[0].json).toMatchObject({ model: 'stand-in', ...limit });
  });

  test('carries a tool call there and its result back', async () => {
    const model = await startModel(provider, () => ({ calls: [['read_file', { path: 'a.ts' }]] }));
    const tools = [
      { name: 'read_file', description: 'Reads', parameters: { type: 'object', properties: {} } },
    ];

    const { tool_calls } = await ask(model.connection, { tools });
    const messages = [
      { role: 'system', content: 'Be brief.' },
      { role: 'user', content: 'Why?' },
      { role: 'assistant', content: '', tool_calls },
      { role: 'tool', tool_call_id: tool_calls[0].id, content: 'the text of a.ts' },
    ];
    await ask(model.connection, { tools, messages });

    expect(tool_calls).toEqual([{ id: 'call_1', name: 'read_file', arguments: { path: 'a.ts' } }]);
    expect(model.requests[0].json).toHaveProperty('tools.length', 1);
    expect(model.requests[1].text).toContain('the text of a.ts');
  });

  test('asks once, and tells a temporary failure from a refusal', async () => {
    const model = await startModel(provider);
    await expect(ask({ ...model.connection, apiKey: 'wrong' })).rejects.toThrow(Refused);
    model.fault = () => 'rate-limited';
    await expect(ask(model.connection)).rejects.toThrow(Unavailable);
    expect(model.requests).toHaveLength(2);
  });

  test('gives up on a model that stalls', async () => {
    const model = await startModel(provider, () => new Promise(() => {}));
    await expect(ask(model.connection, { timeout_ms: 100 })).rejects.toThrow('did not answer within 0.1 s');
  });

  test.each(['<html>Welcome</html>', '{}'])('names %s as an unexpected answer', async (body) => {
    const { url } = await startSink(() => ({ body }));
    await expect(ask({ provider, url, model: 'm' })).rejects.toThrow('unexpected answer');
  });

  test('follows no redirect', async () => {
    const elsewhere = await startSink();
    const { url } = await startSink(() => ({ status: 307, headers: { location: elsewhere.url } }));

    await expect(ask({ provider, url, model: 'm', apiKey: MODEL_KEY })).rejects.toThrow('redirect');
    expect(elsewhere.requests).toEqual([]);
  });

  test('takes no key, address or tracing from the environment', async () => {
    const elsewhere = await startSink();
    const model = await startModel(provider);
    for (const name of ['LANGSMITH_ENDPOINT', 'OPENAI_BASE_URL', 'ANTHROPIC_BASE_URL'])
      vi.stubEnv(name, elsewhere.url);
    for (const name of ['LANGSMITH_API_KEY', 'OPENAI_API_KEY', 'ANTHROPIC_API_KEY'])
      vi.stubEnv(name, MODEL_KEY);
    vi.stubEnv('LANGSMITH_TRACING', 'true');
    vi.stubEnv('LANGCHAIN_CALLBACKS_BACKGROUND', 'false');

    await ask(model.connection);
    await expect(ask({ ...model.connection, apiKey: undefined })).rejects.toThrow('401');

    expect(elsewhere.requests).toEqual([]);
  });

  test('shortens the middle of a prompt that is over its budget', async () => {
    const model = await startModel(provider);
    const content = `START ${'log line '.repeat(50_000)} END`;

    await ask({ ...model.connection, maxInputTokens: 1000 }, { messages: [{ role: 'user', content }] });

    expect(model.requests[0].text).toMatch(/START .*shortened.* END/);
    expect(model.requests[0].text.length).toBeLessThan(3200);
  });
});

describe('current models', () => {
  const tools = [{ name: 'read_file', description: 'Reads', parameters: { type: 'object', properties: {} } }];
  const redact = redactor([]);

  /** Two rounds of two calls each and then an answer, masked both ways as by the broker. */
  async function converse(provider: any, settings: object, result = 'the text') {
    const read: any = ['read_file', { path: 'a.ts' }];
    const model = await startModel(provider, () =>
      model.requests.length < 3 ? { calls: [read, read] } : 'Because.',
    );
    const messages: any[] = [
      { role: 'system', content: 'Be brief.' },
      { role: 'user', content: 'Why?' },
    ];
    for (;;) {
      const { text, tool_calls } = redact(
        await ask({ ...model.connection, ...settings }, redact({ messages, tools })),
      );
      if (tool_calls.length === 0) return { text, last: model.requests.at(-1).json as any };
      messages.push(
        { role: 'assistant', content: 'Let me look.', tool_calls },
        ...tool_calls.map(({ id }) => ({ role: 'tool', tool_call_id: id, content: result })),
      );
    }
  }
  const blocksOf = ({ messages }: any) =>
    messages
      .filter(({ role }) => role === 'assistant')
      .map(({ content }) => content.map(({ type }) => type).join(' '));

  test.each([
    ['openai', 'gpt-4.1'],
    ['openai', 'gpt-5.6-terra'],
    ['openai', 'openai/gpt-6-sol'],
    ['openai', 'gemini-3-pro-preview'],
    ['openai-responses', 'gpt-6-astra'],
    ['anthropic', 'claude-haiku-4-5'],
    ['anthropic', 'claude-opus-5-5'],
  ])('%s: %s uses tools and answers, with the default settings', async (provider, model) => {
    expect((await converse(provider, { model })).text).toBe('Because.');
  });

  test("Claude's thinking comes back before its calls", async () => {
    const { last } = await converse('anthropic', { model: 'claude-sonnet-5' });
    expect(blocksOf(last)).toEqual(Array(2).fill('thinking text tool_use tool_use'));
  });

  test("Claude's thinking is left out once a message before it has been shortened", async () => {
    const { last } = await converse(
      'anthropic',
      { model: 'claude-sonnet-5', maxInputTokens: 1000 },
      'x'.repeat(1000),
    );
    expect(blocksOf(last)).toEqual(['thinking text tool_use tool_use', 'text tool_use tool_use']);
  });

  test.each([
    ['anthropic', 'claude-sonnet-5'],
    ['openai', 'gemini-3-pro-preview'],
    ['openai-responses', 'gpt-6-astra'],
  ] as const)('%s: %s, cut off while thinking, is an error that was paid for', async (provider, model) => {
    const { connection } = await startModel(provider);
    await expect(ask({ ...connection, model, maxOutputTokens: 2000 })).rejects.toMatchObject({
      name: 'Refused',
      message: expect.stringMatching(/all of its 2000 tokens.*maxOutputTokens/),
      usage: { input_tokens: 120, output_tokens: 2000 },
    });
  });

  test('text that was cut off is marked', async () => {
    const choices = [{ message: { role: 'assistant', content: 'Bec' }, finish_reason: 'length' }];
    const { url } = await startSink(() => ({ body: JSON.stringify({ choices }) }));
    expect(await ask({ url, model: 'm' })).toMatchObject({ text: 'Bec', cut_off: true });
  });

  test.each([
    [{ model: 'gpt-6-astra' }, 'openai-responses', 16_000],
    [{ model: 'gpt-6-astra', url: 'https://api.openai.com/v1' }, 'openai-responses', 16_000],
    [{ model: 'gpt-6-sol', url: 'https://gateway.example.com/v1' }, 'openai', 16_000],
    [{ model: 'gpt-5.6' }, 'openai', 16_000],
    [{ model: 'gpt-35-turbo' }, 'openai', 2000],
    [{ model: 'gpt-oss-20b' }, 'openai', 2000],
    [{ model: 'claude-3-5-haiku-20241022', provider: 'anthropic' }, 'anthropic', 2000],
  ])('%j is asked by %s, for %d tokens', (settings, provider, maxOutputTokens) => {
    expect(adapter.settings.parse(settings)).toMatchObject({ provider, maxOutputTokens });
  });
});

test('usage is estimated for a server that reports none', async () => {
  const body = JSON.stringify({ choices: [{ message: { role: 'assistant', content: 'Because.' } }] });
  const { url } = await startSink(() => ({ body }));

  const { usage } = await ask({ url, model: 'm' });

  expect(Math.min(usage.input_tokens, usage.output_tokens)).toBeGreaterThan(0);
});

test('any prompt is fitted to its budget, with whole characters and whole instructions', () => {
  const texts = fc.array(fc.tuple(fc.string({ unit: 'grapheme' }), fc.nat(500)), { maxLength: 8 });
  const system = { role: 'system', content: 'Be brief. '.repeat(50) } as const;
  fc.assert(
    fc.property(texts, (parts) => {
      const users = parts.map(([text, times]) => ({ role: 'user' as const, content: text.repeat(times) }));
      const fitted = fitPrompt([system, ...users], [], 1000);
      expect(fitted[0]).toEqual(system);
      const all = fitted.map(({ content }) => content).join('');
      expect(estimateTokens(all)).toBeLessThanOrEqual(1000);
      expect(all).not.toContain('\ufffd');
    }),
    { seed: 1 },
  );
});

test('instructions that alone are over the budget are refused', () => {
  expect(() => fitPrompt([{ role: 'system', content: 'x'.repeat(4000) }], [], 1000)).toThrow(
    'maxInputTokens',
  );
});
