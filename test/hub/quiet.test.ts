import { expect, test } from 'vitest';
import { alert, alertPipeline } from '../support/alerts.ts';
import type { Received } from '../support/http.ts';
import { recordsOf, type TestHub } from '../support/hub.ts';

const pendingRuns = async (hub: TestHub) => (await hub.api('GET', '/routes')).routes[0].pending_runs;

const diskFull = (n: number, status = 'firing') =>
  alert('DiskFull', { status, labels: { instance: `host-${n}` } });

/** The alerts that the analyses, and the last word on the storm, have named. */
function named({ requests }: { requests: Received[] }, label = 'instance') {
  const [analyses, storms] = [false, true].map((isStorm) =>
    requests
      .filter(({ json }) => (json.report.verdict === 'storm') === isStorm)
      .map(({ json }) => json.event),
  );
  const valuesOf = (event: any) => event?.alerts.map(({ labels }) => labels[label]) ?? [];
  return { analysed: analyses.flatMap(valuesOf), inStorm: valuesOf(storms.at(-1)) };
}

test('a storm is coalesced and named in one reply, its last alert waits, and all that survives a restart', async () => {
  const { hub, sink } = await alertPipeline({ route: { limits: true } });
  await hub.start();
  await hub.send('alerts', diskFull(0));

  const receipts = [];
  for (let n = 1; n < 16; n++) receipts.push(await hub.post('alerts', diskFull(n)));

  await expect.poll(() => pendingRuns(hub)).toBe(1);
  await expect.poll(() => named(sink).analysed).toHaveLength(3);
  expect(recordsOf(await hub.api('GET', `/traces/${receipts[8].trace_id}`), 'skipped')[0].reason).toMatch(
    /analysesPerAlert.*coalesced into trace/,
  );

  await hub.kill();
  await hub.start();
  const { trace_id } = await hub.post('alerts', diskFull(16));
  await expect
    .poll(async () => recordsOf(await hub.api('GET', `/traces/${trace_id}`), 'deferred'))
    .toHaveLength(1);
  await expect
    .poll(() => new Set(Object.values(named(sink)).flat()))
    .toEqual(new Set(Array.from({ length: 17 }, (_, n) => `host-${n}`)));

  // Neither another alert nor the end of one that was reported is lost in the storm.
  expect(await hub.send('alerts', alert('DatabaseDown'))).toMatchObject({ outcome: 'replied' });
  expect(await hub.send('alerts', diskFull(0, 'resolved'))).toMatchObject({ outcome: 'replied' });
});

test('a paused route waits across a restart, and on resuming skips what was superseded meanwhile', async () => {
  const { hub, sink } = await alertPipeline({ route: { limits: true } });
  await hub.start();
  expect(await hub.cli('route', 'pause', 'main')).toMatchObject({ status: 0 });
  await hub.kill();
  await hub.start();

  // The source's order counts, not the order of arrival.
  const resolved = await hub.post('alerts', alert('Flap', { status: 'resolved' }));
  const firing = await hub.post('alerts', alert('Flap'));
  await expect
    .poll(async () => (await hub.api('GET', '/routes')).routes)
    .toMatchObject([{ id: 'main', paused: true, pending_runs: 2 }]);
  await hub.cli('route', 'resume', 'main');

  expect(recordsOf(await hub.settled(firing.trace_id), 'skipped')[0].reason).toBe(
    `superseded by trace ${resolved.trace_id}`,
  );
  await hub.settled(resolved.trace_id);
  expect(sink.requests.map(({ json }) => json.event.status)).toEqual(['resolved']);
});

test('a purge skips the backlog and says who asked for it', async () => {
  const { hub, sink } = await alertPipeline();
  await hub.start();
  await hub.cli('route', 'pause', 'main');
  const { trace_id } = await hub.post('alerts', alert());

  expect((await hub.cli('route', 'purge', 'main', '--json')).json).toEqual({ id: 'main', purged: 1 });
  await hub.cli('route', 'resume', 'main');

  await hub.send('alerts', alert('Later'));
  expect(recordsOf(await hub.settled(trace_id), 'skipped')[0].reason).toMatch(/^purged by local:/);
  expect(sink.requests).toHaveLength(1);
  expect(await hub.cli('route', 'pause', 'typo')).toMatchObject({
    status: 1,
    stderr: 'there is no route "typo"\n',
  });
});

test('a dry run records its reply and posts none', async () => {
  const { hub, sink } = await alertPipeline({ route: { dryRun: true } });
  await hub.start();

  const trace = await hub.send('alerts', alert());

  expect(recordsOf(trace, 'report')).toMatchObject([{ destinations: [{ connection: 'out' }] }]);
  expect(recordsOf(trace, 'skipped')[0].reason).toContain('dry run');
  expect(sink.requests).toEqual([]);
});

test("other alerts' noise does not swallow an outage", async () => {
  const { hub, sink } = await alertPipeline({
    route: { limits: true },
    config: { projects: { shop: { alertLabels: {}, limits: { analysesPerProject: 1 } } } },
  });
  await hub.start();
  await hub.send('alerts', alert('First'));

  for (const [n, name] of ['DatabaseDown', 'Noise', 'Noise', 'Noise'].entries())
    await hub.post('alerts', alert(name, { labels: { n: String(n) } }));

  await expect
    .poll(() => named(sink, 'alertname').inStorm)
    .toEqual(['DatabaseDown', 'Noise', 'Noise', 'Noise']);
  expect(sink.requests.at(-1)?.json.report.title).toBe(
    'Alert storm: 4 more alerts firing (DatabaseDown, Noise)',
  );
  await expect
    .poll(async () => (await hub.api('GET', '/traces?outcome=pending')).traces.map(({ title }) => title))
    .toEqual(['Noise firing', 'DatabaseDown firing']);
});
