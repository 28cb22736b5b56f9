import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { jetstream, jetstreamManager } from '@nats-io/jetstream';
import { expect, test, vi } from 'vitest';
import { connectToNats } from '../../bus/connect.ts';
import { openBundle } from '../../hub/audit/export/bundle.ts';
import { readStream } from '../../hub/store/jetstream/reader.ts';
import { alert, alertPipeline, ECHO } from '../support/alerts.ts';
import { startCluster } from '../support/cluster.ts';
import { TestHub } from '../support/hub.ts';
import { cleanUp } from '../support/scratch.ts';

test('on a cluster, any hub exports, replays and erases, and the other sees it', async () => {
  const { url } = await startCluster();
  const { hub: leader } = await alertPipeline({ config: { nats: { url } } });
  await leader.start();
  const other = await TestHub.start(
    { ...leader.config, keys: { dir: join(leader.dir, 'keys') } },
    { 'mine.mjs': ECHO },
  );
  const annotations = { description: randomBytes(100_000).toString('hex') };
  const { trace_id, records } = await leader.send('alerts', alert('Long', { annotations }));

  const bundle = await openBundle(JSON.stringify(await other.api('POST', `/traces/${trace_id}/export`)));
  expect(bundle.records[0]).toMatchObject({ body: records[0].body });
  expect(await other.api('POST', `/traces/${trace_id}/replay`)).toMatchObject({ identical: true });
  expect(await other.api('POST', `/traces/${trace_id}/erase`)).toMatchObject({ erased: true });

  await expect
    .poll(() => leader.api('GET', `/traces/${trace_id}/summary`))
    .toMatchObject({ outcome: 'erased' });
  for (const hub of [leader, other])
    expect((await hub.cli('audit', 'verify', '--json')).json).toMatchObject({
      ok: true,
      messages: { erased: 3 },
    });
}, 240_000);

test('on a cluster, a stream is read whole through consumers that are new, or whose server dies', async () => {
  const { servers, manager, leaderOf } = await startCluster();
  await manager.streams.add({ name: 'NUMBERS', subjects: ['numbers'], num_replicas: 3 });
  const leader = await vi.waitUntil(() => leaderOf('NUMBERS').catch(() => undefined), 30_000);
  const nats = await connectToNats({ url: [leader.url] }, 'test');
  cleanUp(() => nats.close());
  const store: any = { client: jetstream(nats), manager: await jetstreamManager(nats) };
  const all = [1, 2, 3, 4, 5, 6, 7];
  for (const number of all)
    await vi.waitFor(() => store.client.publish('numbers', '', { msgID: String(number) }), 30_000);
  async function read(afterFirstBatch = async (_consumer: string) => {}) {
    const seen: number[] = [];
    for await (const batch of readStream(store, 'NUMBERS', { after: 0, through: 7, batch: 2 }))
      if (seen.push(...batch.map(({ seq }) => seq)) === 2) await afterFirstBatch(batch[0].info.consumer);
    return seen;
  }

  for (let round = 0; round < 100; round++) expect(await read()).toEqual(all);

  // A consumer lies on a server chosen by chance. The stream's leader must stay, for this to be its only loss.
  let hasKilled = false;
  while (!hasKilled) {
    const seen = await read(async (consumer) => {
      const { cluster } = await store.manager.consumers.info('NUMBERS', consumer).catch(() => ({}));
      const host = servers[Number(cluster?.leader)] ?? leader;
      hasKilled = host !== leader;
      if (hasKilled) await host.kill();
    });
    expect(seen).toEqual(all);
  }
}, 180_000);
