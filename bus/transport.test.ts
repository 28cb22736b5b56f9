import { randomBytes } from 'node:crypto';
import { beforeAll, expect, test, vi } from 'vitest';
import { Refused } from '../schemas/errors.ts';
import { startNats } from '../test/support/nats.ts';
import { cleanUp } from '../test/support/scratch.ts';
import { connectToNats } from './connect.ts';
import { Link } from './link.ts';
import { connectToTools, serveTools } from './mcp.ts';
import { NatsClientTransport, NatsServerTransport } from './transport.ts';

const program = { name: 'test', version: '1' };
const key = randomBytes(32);
let nats: any;

beforeAll(async () => {
  nats = await connectToNats({ url: [(await startNats()).url] }, 'test');
  cleanUp(() => nats.close());
});

const link = (side: 'hub' | 'agent', options = {}) =>
  new Link({ nats, side, agent: 'mine', key, onForgery() {}, ...options });
const serve = (service: string, call: any, options = {}) =>
  serveTools(program, { list: () => [], call }, new NatsServerTransport(link('agent', options), service));

async function caller(service: string) {
  const client = await connectToTools(program, new NatsClientTransport(link('hub'), service), 30_000);
  return (args = {}, options = {}) => client.call({ name: 'run', arguments: args, meta: {} }, options);
}

test('replicas share the calls, and clients whose request ids collide each get their own answer', async () => {
  for (const replica of ['a', 'b']) await serve('shared', async (call) => ({ replica, ...call.arguments }));
  const clients = [await caller('shared'), await caller('shared')];

  const answers: any[] = await Promise.all(Array.from({ length: 60 }, (_, n) => clients[n % 2]({ n })));

  expect(answers.map(({ n }) => n)).toEqual([...answers.keys()]);
  expect(new Set(answers.map(({ replica }) => replica))).toEqual(new Set(['a', 'b']));
});

test('messages larger than NATS takes arrive whole, with several replicas', async () => {
  for (let replica = 0; replica < 3; replica++) await serve('large', async (call) => call.arguments.text);
  const call = await caller('large');
  const texts = ['é', '語', 'x'].map((letter) => letter.repeat(1_200_000));

  const echoes = await Promise.all(texts.map((text) => call({ text })));

  expect(echoes.map((echo, index) => echo === texts[index])).toEqual([true, true, true]);
});

test('a refusal stays a refusal, and any other failure is a temporary one', async () => {
  await serve('failing', async (call) =>
    Promise.reject(call.arguments.refuse ? new Refused('no') : new Error('oops')),
  );
  const call = await caller('failing');

  await expect(call({ refuse: true })).rejects.toMatchObject({ name: 'Refused', message: 'no' });
  await expect(call()).rejects.toMatchObject({ name: 'Unavailable', message: 'oops' });
});

test('a cancellation reaches the replica that has the call', async () => {
  const signals: AbortSignal[] = [];
  for (let replica = 0; replica < 3; replica++)
    await serve('slow', (_, signal) => new Promise(() => signals.push(signal)));
  const controller = new AbortController();
  const answer = (await caller('slow'))({}, { signal: controller.signal });
  await expect.poll(() => signals).toHaveLength(1);

  controller.abort();

  await expect(answer).rejects.toThrow();
  await expect.poll(() => signals[0].aborted).toBe(true);
});

test('a message under another key, or moved to another subject, is dropped', async () => {
  const [heard, onForgery] = [vi.fn(), vi.fn()];
  link('agent', { onForgery }).listen('inbox', heard);
  nats.subscribe('signalbox.agent.mine.elsewhere', {
    callback: (_, { data, reply }) => nats.publish('signalbox.agent.mine.inbox', data, { reply }),
  });

  link('hub', { key: randomBytes(32) }).send('"forged"', 'inbox', 'me');
  link('hub').send('"moved"', 'elsewhere', 'me');
  link('hub').send('"genuine"', 'inbox', 'me');

  await expect.poll(() => onForgery.mock.calls).toHaveLength(2);
  expect(heard.mock.calls).toEqual([['genuine', 'me']]);
});
