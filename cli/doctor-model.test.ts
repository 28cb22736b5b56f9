import { expect, test } from 'vitest';
import adapter from '../adapters/model/index.ts';
import { startModel, type Turn } from '../test/support/model.ts';
import { checkModel } from './doctor-model.ts';

const reading = (body: unknown): Turn =>
  JSON.stringify(body).includes('lantern')
    ? { answer: { word: 'lantern' } }
    : { calls: [['read_file', { path: 'word.txt' }]] };

test.each([
  [{ model: 'gemini-3-pro' }, reading, true, /answered 2 requests in \d+ ms, and called a tool$/],
  [{}, () => 'OK', true, /called no tool; its answer was not the JSON/],
  [{ apiKey: 'wrong' }, reading, false, /401.*apiKey/],
  // Both would greet, and fail only as agents ask.
  [{ model: 'gpt-6-astra' }, reading, false, /Function tools.*provider: openai-responses/],
  [
    { model: 'gemini-3-pro', maxOutputTokens: 2000 },
    reading,
    false,
    /raise the connection's maxOutputTokens/,
  ],
])('doctor on a model with %j', async (own, reply, ok, detail) => {
  const { type: _type, ...settings } = (await startModel('openai', reply)).connection;
  const { tools } = adapter.connect(adapter.settings.parse({ ...settings, ...own }), { name: 'llm' } as any);

  expect(await checkModel(tools.model)).toMatchObject({ ok, detail: expect.stringMatching(detail) });
});
