import { createHmac } from 'node:crypto';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { alert, alertPipeline } from '../support/alerts.ts';
import { kitAgent, recordsOf } from '../support/hub.ts';
import { writeFiles } from '../support/scratch.ts';

test('an alert reaches the agent, and its report leaves as a signed webhook', async () => {
  const { hub, sink } = await alertPipeline();
  // The agent lies beside the config, where no package is installed.
  rmSync(join(hub.dir, 'node_modules'), { recursive: true });
  await hub.start();

  const trace = await hub.send('alerts', alert());

  expect(trace.records.map(({ kind }) => kind)).toEqual([
    'webhook',
    'event',
    'routing',
    'dispatch',
    'report',
    'delivery',
  ]);
  const [{ json, headers, text }] = sink.requests;
  expect(json).toMatchObject({
    trace_id: trace.trace_id,
    agent: 'mine',
    report: { title: 'Seen: HighLatency firing' },
  });
  const signed = `${headers['webhook-id']}.${headers['webhook-timestamp']}.${text}`;
  expect(headers['webhook-signature']).toBe(
    `v1,${createHmac('sha256', 'outgoing-secret').update(signed).digest('base64')}`,
  );
  expect((await hub.cli('trace', 'show', trace.trace_id)).stdout).toContain('sent to out');
  expect(await hub.stop()).toBe(0);
});

test('a body of 25 MiB is kept whole, and both ends of its text go the whole way, although NATS takes 1 MiB', async () => {
  const agent = kitAgent('return { title: "Long", summary: event.alerts[0].annotations.description };');
  const { hub, sink } = await alertPipeline({ agent });
  await hub.start();
  const description = 'é0123456789 '.repeat(2_000_000);

  const trace = await hub.send('alerts', alert('Long', { annotations: { description } }));

  expect(recordsOf(trace, 'webhook')[0].body.length).toBeGreaterThan(24_000_000);
  const { summary } = sink.requests[0].json.report;
  const gap = `\n[… ${description.length - 2 ** 20} characters left out …]\n`;
  expect(summary === description.slice(0, 2 ** 19) + gap + description.slice(-(2 ** 19))).toBe(true);
  expect(Buffer.byteLength(summary)).toBeGreaterThan(2 ** 20);
});

test('a hub killed between accepting and replying still gives its one reply, from the recorded calls', async () => {
  const agent = kitAgent(
    `const { now } = await hub.call('clock', {});
     const { existsSync } = await import('node:fs');
     if (!existsSync('second-start')) await new Promise(() => {});
     return { title: now };`,
    { needs: ['clock'] },
  );
  const { hub, sink } = await alertPipeline({ agent });
  await hub.start();
  const { trace_id } = await hub.post('alerts', alert());
  await expect
    .poll(async () => recordsOf(await hub.api('GET', `/traces/${trace_id}`), 'call'))
    .toHaveLength(1);

  await hub.kill();
  writeFiles(hub.dir, { 'second-start': '' });
  await hub.start();

  const calls = recordsOf(await hub.settled(trace_id), 'call');
  expect(calls).toHaveLength(1);
  expect(sink.requests.map(({ json }) => json.report.title)).toEqual([calls[0].answer.result.now]);
  expect(await hub.post('alerts', alert())).toEqual({ status: 202, trace_id, duplicate: true });
});
