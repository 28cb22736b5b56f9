import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openBundle } from '../../hub/audit/export/bundle.ts';
import { alert, alertPipeline, ECHO } from '../support/alerts.ts';
import { startCluster } from '../support/cluster.ts';
import { TestHub } from '../support/hub.ts';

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
