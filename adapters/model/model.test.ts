import fc from 'fast-check';
import { afterEach, describe, expect, test, vi } from 'vitest';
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

describe.each(['openai', 'anthropic'] as const)('%s', (provider) => {
  test('gives text and usage, within the limit on output', async () => {
    const model = await startModel(provider, () => 'Because.');

    const result = await ask({ ...model.connection, maxOutputTokens: 500 }, { max_tokens: 9000 });

    expect(result).toMatchObject({
      text: 'Because.',
      tool_calls: [],
      usage: { input_tokens: 120, output_tokens: 30 },
    });
    expect(model.requests[0].json).toMatchObject({ model: 'stand-in', max_tokens: 500 });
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

  test('the check says whether the model answers', async () => {
    const { connection } = await startModel(provider);
    expect(await connect(connection).check([])).toMatchObject([{ ok: true }]);
    expect(await connect({ ...connection, apiKey: 'wrong' }).check([])).toMatchObject([
      { ok: false, detail: expect.stringContaining('apiKey') },
    ]);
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
