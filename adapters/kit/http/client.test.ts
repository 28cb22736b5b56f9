import { once } from 'node:events';
import { createServer } from 'node:net';
import { expect, test, vi } from 'vitest';
import { z } from 'zod';
import { startSink } from '../../../test/support/http.ts';
import { cleanUp } from '../../../test/support/scratch.ts';
import { HttpClient } from './client.ts';

const clientOf = (url: string, options = {}) =>
  new HttpClient({
    service: 'The service',
    url,
    headers: () => ({ authorization: 'Bearer credential' }),
    ...options,
  });

test('a credential follows neither a redirect nor a path that names another place', async () => {
  const elsewhere = await startSink();
  const service = await startSink(() => ({ status: 302, headers: { location: elsewhere.url } }));
  const client = clientOf(`${service.url}/api`);

  for (const path of [
    '/a',
    elsewhere.url,
    `//${new URL(elsewhere.url).host}/a`,
    '/../admin',
    '/%2e%2e/admin',
  ]) {
    await expect(client.send({ path })).rejects.toMatchObject({ name: 'Refused' });
  }

  expect(elsewhere.requests).toEqual([]);
  expect(service.requests.filter(({ url }) => !url.startsWith('/api/'))).toEqual([]);
});

test.each([
  [400, 'Refused'],
  [401, 'Refused'],
  [404, 'NotFound'],
  [408, 'Unavailable'],
  [429, 'Unavailable'],
  [502, 'Unavailable'],
])('%i is %s, with the reason that the service gave', async (status, name) => {
  const { url } = await startSink(() => ({ status, body: 'the reason', headers: { 'retry-after': '7' } }));

  const retryAfter = name === 'Unavailable' ? { retryAfterMs: 7000 } : {};
  await expect(clientOf(url).send({})).rejects.toMatchObject({
    name,
    message: `The service answered ${status}: the reason`,
    ...retryAfter,
  });
});

test('silence, an oversized answer and a page in place of JSON are each named', async () => {
  const silent = await startSink(() => new Promise(() => {}));
  const wordy = await startSink(() => ({ body: '<html>'.repeat(1000) }));

  await expect(clientOf(silent.url, { timeout: 100 }).send({})).rejects.toMatchObject({
    name: 'Unavailable',
  });
  await expect(clientOf(wordy.url).send({ maxBytes: 100 })).rejects.toThrow('more than 100 bytes');
  await expect(clientOf(wordy.url).json(z.object({}), {})).rejects.toThrow('not JSON');
});

test('requests go through the proxy in the environment', async () => {
  const service = await startSink();
  const proxy = await startSink(() => ({ body: 'from the proxy' }));
  vi.stubEnv('http_proxy', proxy.url);
  vi.stubEnv('no_proxy', 'elsewhere.invalid');

  const answer = await clientOf(service.url).send({ path: '/a' }).finally(vi.unstubAllEnvs);

  expect(answer.text).toBe('from the proxy');
  expect(proxy.requests[0].url).toBe(`${service.url}/a`);
});

test.each(['http', 'https'])(
  'a silent proxy holds a request by %s only until its timeout or signal',
  async (scheme) => {
    const proxy = createServer((socket) => socket.on('error', () => {}).unref());
    await once(proxy.listen(0, '127.0.0.1'), 'listening');
    cleanUp(() => proxy.close());
    const place = `127.0.0.1:${(proxy.address() as any).port}`;
    vi.stubEnv(`${scheme}_proxy`, `http://${place}`);
    vi.stubEnv('no_proxy', 'elsewhere.invalid');
    cleanUp(vi.unstubAllEnvs);
    const send = (timeout: number, signal?: AbortSignal) =>
      clientOf(`${scheme}://${place}`, { timeout }).send({ signal });

    const controller = new AbortController();
    proxy.once('connection', () => controller.abort(new Error('cancelled')));
    await expect(send(3_600_000, controller.signal)).rejects.toThrow('cancelled');
    await expect(send(100)).rejects.toThrow('Headers Timeout');
  },
);
