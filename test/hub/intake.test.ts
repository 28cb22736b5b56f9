import { createHmac } from 'node:crypto';
import { once } from 'node:events';
import { request } from 'node:http';
import { beforeAll, describe, expect, test } from 'vitest';
import { alert, alertPipeline } from '../support/alerts.ts';
import { recordsOf, SECRET, type TestHub } from '../support/hub.ts';
import { cleanUp } from '../support/scratch.ts';

let hub: TestHub;

beforeAll(async () => {
  ({ hub } = await alertPipeline());
  const connections = {
    ...hub.config.connections,
    changing: { type: 'prometheus', webhookSecret: ['the-old-secret', 'the:new:secret'] },
    forgotten: { type: 'prometheus' },
  };
  hub.configure({ ...hub.config, connections, hooksListen: '127.0.0.1:0' });
  await hub.start();
});

const MIB = 2 ** 20;
const BEARER = { authorization: `Bearer ${SECRET}` };
const basic = (password: string) => ({
  authorization: `Basic ${Buffer.from(`anyone:${password}`).toString('base64')}`,
});

describe('authentication', () => {
  test.each([
    ['no secret', {}],
    ['a wrong token', { authorization: 'Bearer wrong' }],
    ['the beginning of the secret', { authorization: `Bearer ${SECRET.slice(0, -1)}` }],
    ['a wrong password', basic('wrong')],
    ["another connection's secret", { authorization: 'Bearer the-old-secret' }],
  ])('%s gets 401 before the body is looked at', async (_, headers) => {
    expect(await hub.post('alerts', '{ not json', headers)).toEqual({
      status: 401,
      error: expect.stringContaining('webhookSecret'),
    });
  });

  test('a connection without a secret is closed, not open', async () => {
    for (const headers of [{}, { authorization: 'Bearer undefined' }, basic('')]) {
      expect(await hub.post('forgotten', alert(), headers)).toMatchObject({ status: 401 });
    }
  });

  test('two secrets overlap during a change', async () => {
    expect(
      await hub.post('changing', alert('Old'), { authorization: 'bearer the-old-secret' }),
    ).toMatchObject({ status: 202 });
    expect(await hub.post('changing', alert('New'), basic('the:new:secret'))).toMatchObject({ status: 202 });
  });

  test.each(['nowhere', 'out', 'constructor', 'alerts/junit'])('/hooks/%s is not found', async (target) => {
    expect(await hub.post(target, alert())).toMatchObject({ status: 404 });
  });

  test('the API wants a token even from loopback, and the hooks listener has no API', async () => {
    expect((await fetch(`${hub.url}/api/traces`)).status).toBe(401);
    const hooksUrl = hub.output.match(/(http:\S+)\/hooks\/alerts/)?.[1];
    expect(hooksUrl).not.toBe(hub.url);
    expect(
      (await fetch(`${hooksUrl}/api/traces`, { headers: { authorization: `Bearer ${hub.token}` } })).status,
    ).toBe(404);
    expect((await fetch(`${hooksUrl}/hooks/alerts`, { method: 'POST' })).status).toBe(401);
  });
});

describe('bad input', () => {
  test.each([
    ['nothing', '', 'empty'],
    ['cut JSON', '{"alerts": [', 'not JSON'],
    ['bytes that are not UTF-8', Buffer.from([0x7b, 0xff, 0x7d]), 'UTF-8'],
    ['another shape', '{"alerts": 3}', 'alerts'],
    ['null', 'null', 'Alertmanager'],
    ['a million brackets', '['.repeat(1_000_000), 'deeper than 128'],
    ['a time without a zone', JSON.stringify(alert('A', { startsAt: '2026-03-01 10:00' })), 'startsAt'],
  ])('%s gets a 400 that names the cause', async (_, body, cause) => {
    expect(await hub.post('alerts', body)).toEqual({ status: 400, error: expect.stringContaining(cause) });
  });

  test('one byte over 25 MiB gets 413, and 25 MiB itself does not', async () => {
    const padded = (size: number) => JSON.stringify({ alerts: [] }).padEnd(size);
    expect(await hub.post('alerts', padded(25 * 2 ** 20 + 1))).toEqual({
      status: 413,
      error: 'the body is larger than 25 MiB',
    });
    expect(await hub.post('alerts', padded(25 * 2 ** 20))).toMatchObject({ status: 200 });
  });

  test.each([{ 'content-length': 60 * 2 ** 20 }, { 'transfer-encoding': 'chunked' }])(
    'a sender that writes all of a huge body before it reads still gets its 413, with %o',
    async (headers) => {
      const upload = request(`${hub.url}/hooks/alerts`, {
        method: 'POST',
        headers: { ...BEARER, ...headers },
      });
      const answered = once(upload, 'response');
      await once(upload.end(Buffer.alloc(60 * 2 ** 20)), 'finish');
      expect((await answered)[0].statusCode).toBe(413);
      upload.destroy();
    },
  );

  test.each(['application/x-www-form-urlencoded', 'json', ''])(
    'the content type "%s" makes no difference',
    async (type) => {
      const headers = { authorization: `Bearer ${SECRET}`, 'content-type': type };
      expect(await hub.post('alerts', alert('AnyType'), headers)).toMatchObject({ status: 202 });
    },
  );
});

test('copies that race give one trace, with one run', async () => {
  const receipts = await Promise.all(Array.from({ length: 10 }, () => hub.post('alerts', alert('Racing'))));

  expect(new Set(receipts.map(({ trace_id }) => trace_id)).size).toBe(1);
  expect(receipts.filter(({ duplicate }) => !duplicate)).toHaveLength(1);
  expect(recordsOf(await hub.settled(receipts[0].trace_id), 'report')).toHaveLength(1);
});

test('a group with more alerts than a function takes arguments is accepted', async () => {
  const alerts = Array.from({ length: 150_000 }, (_, host) => ({ labels: { alertname: 'Watchdog', host } }));

  const resolved = alerts.map((each, host) => ({ ...each, status: host < 149_999 ? 'resolved' : 'firing' }));

  const trace = await hub.send('alerts', { alerts: resolved });
  const { event } = recordsOf(trace, 'event')[0];
  expect(event).toMatchObject({ status: 'firing', title: 'Watchdog firing: 150000 alerts' });
  expect(event.alerts.length).toBeLessThan(30_000);
  expect(event.alerts.at(-1).labels.host).toBe('149999');
  expect(recordsOf(trace, 'webhook')[0].body === JSON.stringify({ alerts: resolved })).toBe(true);
  expect(await hub.post('alerts', { alerts: resolved.reverse() })).toMatchObject({ duplicate: true });
});

test("a huge text loses its middle in the event, and none of itself in the webhook's record", async () => {
  const body = JSON.stringify(
    alert('Long', { annotations: { note: `start ${'😀"\n'.repeat(MIB / 2)} end` } }),
  );
  const trace = await hub.send('alerts', body);

  expect(recordsOf(trace, 'event')[0].event.alerts[0].annotations.note).toMatch(/^start.*left out.*end$/s);
  expect(recordsOf(trace, 'webhook')[0].body === body).toBe(true);
});

test('a byte order mark, CRLF and another spelling of the time give the same trace', async () => {
  const clean = await hub.post('alerts', alert('Saved'));
  const saved = JSON.stringify(
    alert('Saved', { startsAt: '2026-03-01T11:00:00.000+0100' }),
    null,
    2,
  ).replaceAll('\n', '\r\n');

  expect(await hub.post('alerts', `\ufeff${saved}`)).toEqual({ ...clean, duplicate: true });
});

test('the trace holds the webhook without its credentials, and the log holds neither', async () => {
  const body = alert('Recorded', { annotations: { summary: 'payload-marker' } });
  const trace = await hub.send('alerts?token=query-secret&note=kept', body);

  expect(recordsOf(trace, 'webhook')[0]).toMatchObject({
    body: JSON.stringify(body),
    query: { note: 'kept' },
  });
  expect(JSON.stringify(trace)).not.toMatch(/query-secret|test-webhook-secret/);
  await expect.poll(() => hub.output).toContain(`"trace_id":"${trace.trace_id}"`);
  expect(hub.output).not.toMatch(/payload-marker|query-secret|test-webhook-secret/);
});

test('an event that leads to nothing says why', async () => {
  const trace = await hub.send('alerts', alert('Watchdog'));

  expect(trace.outcome).toBe('no_work');
  expect((await hub.cli('trace', 'show', trace.trace_id)).stdout).toContain('no run: Watchdog always fires');
});

describe('unfinished posts', () => {
  function begin(path: string, headers: object, bytes: number) {
    const upload = request(`${hub.url}${path}`, { method: 'POST', headers: { ...headers } });
    const post = { status: undefined as number | undefined, end: () => upload.end() };
    upload.on('error', () => {}).on('response', ({ statusCode }) => (post.status = statusCode));
    upload.write(Buffer.alloc(bytes, ' '));
    cleanUp(() => upload.destroy());
    return post;
  }
  const large = JSON.stringify({ alerts: [] }).padEnd(20 * MIB);
  const signed = (signature: string) => ({ 'x-grafana-alerting-signature': signature });

  test.each([
    ['/hooks/alerts', {}],
    ['/hooks/alerts', { authorization: 'Bearer wrong' }],
    ['/api/dead-letters/retry', { 'content-type': 'application/json' }],
  ])('to %s with %o are refused on their headers', async (path, headers) => {
    const post = begin(path, headers, 1);
    await expect.poll(() => post.status).toBe(401);
  });

  test('hold no room for what they only announce', async () => {
    for (let count = 0; count < 9; count++)
      begin('/hooks/alerts', { ...BEARER, 'content-length': 25 * MIB }, 1);
    expect(await hub.post('alerts', large)).toMatchObject({ status: 200 });
  });

  test('with a made-up signature are bounded, and give way to real senders of either kind', async () => {
    const posts = Array.from({ length: 30 }, () => begin('/hooks/alerts', signed('made-up'), 4 * MIB));
    await expect.poll(() => posts.filter(({ status }) => status === 503).length).toBeGreaterThanOrEqual(12);

    expect(await hub.post('alerts', large)).toMatchObject({ status: 200 });
    const signature = createHmac('sha256', SECRET).update(large).digest('hex');
    await expect.poll(() => hub.post('alerts', large, signed(signature))).toMatchObject({ status: 200 });

    for (const post of posts) post.end();
    await expect.poll(() => new Set(posts.map(({ status }) => status))).toEqual(new Set([401, 503]));
  });
});
