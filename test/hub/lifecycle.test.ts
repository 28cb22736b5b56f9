import { cpSync, existsSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { alert, alertPipeline, ECHO } from '../support/alerts.ts';
import { kitAgent, recordsOf, TestHub } from '../support/hub.ts';
import { startNats } from '../support/nats.ts';
import { writeFiles } from '../support/scratch.ts';

test('init writes a private config with fresh secrets, on which the hub starts, and never overwrites one', async () => {
  const hub = new TestHub({});
  const file = join(hub.dir, 'signalbox.yaml');
  expect(await hub.cli('init')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('exists already'),
  });

  rmSync(file);
  expect(await hub.cli('init')).toMatchObject({ status: 0 });
  const text = readFileSync(file, 'utf8');
  expect(statSync(file).mode & 0o077).toBe(0);
  expect(text).toContain('listen: 127.0.0.1:8470');
  expect(new Set(text.match(/sb[0-9a-f]{48}/g)).size).toBe(4);

  writeFiles(hub.dir, {
    'signalbox.yaml': text.replace(':8470', ':0'),
    'alert.json': JSON.stringify(alert()),
  });
  await hub.start();
  expect(hub.output).toContain(`${hub.url}/hooks/alerts`);
  const sent = await hub.cli('send', 'alerts', 'alert.json');
  expect(sent).toMatchObject({ status: 0, stdout: expect.stringContaining('Report by incident') });
  expect((await hub.cli('doctor')).stdout).toContain('was not posted: the alert matches no project');
});

test('a second hub on the same data is refused, even with the index deleted, and leaves the first alone', async () => {
  const { hub } = await alertPipeline();
  await hub.start();

  rmSync(join(hub.dir, 'data/index.db'));
  expect(await hub.cli('serve')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('Another hub is using'),
  });
  expect(await hub.send('alerts', alert())).toMatchObject({ outcome: 'replied' });
});

test("a hub on a copy of live data leaves the original's NATS alone", async () => {
  const { hub } = await alertPipeline();
  await hub.start();
  const copy = new TestHub(hub.config, { 'mine.mjs': ECHO });
  // A draft, such as that of the first seal's copy, may be renamed after it was listed.
  for (const folder of ['data', 'keys'])
    await vi.waitFor(
      () => cpSync(join(hub.dir, folder), join(copy.dir, folder), { recursive: true }),
      30_000,
    );
  const serverOfOriginal = () => readFileSync(join(hub.dir, 'data/nats/nats.pid'), 'utf8');
  const before = serverOfOriginal();

  await copy.start();

  expect(await hub.send('alerts', alert())).toMatchObject({ outcome: 'replied' });
  expect(serverOfOriginal()).toBe(before);
});

test('work that holds up expiry is named, and becomes a dead letter once its agent is removed', async () => {
  const { hub } = await alertPipeline({ config: { journal: { retention: '1s' } } });
  await hub.start();
  await hub.api('POST', '/routes/main/pause', {});
  const { trace_id } = await hub.post('alerts', alert());
  await expect
    .poll(async () => JSON.stringify(await hub.api('GET', '/checks')))
    .toContain(`nothing expires while trace ${trace_id} waits`);
  await hub.stop();

  hub.configure({ ...hub.config, agents: {}, routes: [], journal: {} });
  await hub.start();

  expect(recordsOf(await hub.settled(trace_id), 'dead_letter')).toMatchObject([
    { reason: 'the agent "mine" is no longer in the config' },
  ]);
});

test('the embedded server is started again when it dies', async () => {
  const { hub } = await alertPipeline();
  await hub.start();

  process.kill(Number(readFileSync(join(hub.dir, 'data/nats/nats.pid'), 'utf8')), 'SIGKILL');

  await expect.poll(async () => (await hub.post('alerts', alert())).status).toBe(202);
  expect(await hub.send('alerts', alert())).toMatchObject({ outcome: 'replied' });
});

test('without its journal the hub answers 503, and goes on once that is back', async () => {
  const nats = await startNats();
  const { hub } = await alertPipeline({ config: { nats: { url: nats.url } } });
  await hub.start();

  await nats.kill();
  const [refusal, readiness] = await Promise.all([hub.post('alerts', alert()), fetch(`${hub.url}/readyz`)]);
  expect(refusal).toMatchObject({ status: 503 });
  expect(readiness.status).toBe(503);

  await nats.start();
  await expect.poll(async () => (await fetch(`${hub.url}/readyz`)).status).toBe(200);
  expect(await hub.send('alerts', alert())).toMatchObject({ outcome: 'replied' });
});

test('SIGTERM lets the run in hand finish', async () => {
  const agent = kitAgent(
    "await hub.call('clock', {}); await new Promise((done) => setTimeout(done, 1500)); return { title: 'late' };",
    { needs: ['clock'] },
  );
  const { hub } = await alertPipeline({ agent });
  await hub.start();
  const { trace_id } = await hub.post('alerts', alert());
  await expect
    .poll(async () => recordsOf(await hub.api('GET', `/traces/${trace_id}`), 'call'))
    .toHaveLength(1);

  expect(await hub.stop()).toBe(0);

  await hub.start();
  expect(recordsOf(await hub.settled(trace_id), 'dispatch')).toHaveLength(1);
});

test('a deleted index loses nothing and repeats nothing, and a new route does not answer old events', async () => {
  const { hub, sink } = await alertPipeline();
  await hub.start();
  const before = await hub.send('alerts', alert());
  await hub.stop();

  rmSync(join(hub.dir, 'data/index.db'));
  rmSync(join(hub.dir, 'data/index.db-wal'), { force: true });
  hub.configure({ ...hub.config, routes: [{ ...hub.config.routes[0], id: 'new' }] });
  await hub.start();

  expect((await hub.settled(before.trace_id)).records).toEqual(expect.arrayContaining(before.records));
  expect(await hub.post('alerts', alert())).toMatchObject({ duplicate: true });
  const after = await hub.send('alerts', alert('Later'));
  expect(sink.requests.map(({ json }) => json.trace_id)).toEqual([before.trace_id, after.trace_id]);
});

test('events wait for an agent that is absent, which keeps its default route meanwhile', async () => {
  const { hub } = await alertPipeline({ config: { defaultRoutes: true, routes: [] } });
  await hub.start();
  await hub.send('alerts', alert('First'));
  await hub.stop();
  writeFiles(hub.dir, { 'mine.mjs': 'throw new Error("a typo");' });
  await hub.start();

  const { trace_id } = await hub.post('alerts', alert());
  expect((await hub.cli('doctor')).stdout).toContain('FAIL agent mine: not running');
  expect(await hub.api('GET', `/traces/${trace_id}/summary`)).toMatchObject({ outcome: 'pending' });
  writeFiles(hub.dir, { 'mine.mjs': ECHO });

  const trace = await hub.settled(trace_id);
  expect(
    recordsOf(trace, 'report')
      .map(({ agent }) => agent)
      .sort(),
  ).toEqual(['incident', 'mine']);
  expect(recordsOf(trace, 'failure')).toEqual([]);
});

test('SIGHUP during the start is obeyed after it', async () => {
  const { hub } = await alertPipeline();
  const starting = hub.start();
  await expect.poll(() => existsSync(join(hub.dir, 'data')), { interval: 5 }).toBe(true);
  hub.process?.kill('SIGHUP');

  await starting;
  await expect.poll(() => hub.output).toContain('Reloaded the config');
});

test('SIGHUP takes a valid config, and keeps the old one otherwise', async () => {
  const { hub } = await alertPipeline();
  await hub.start();
  const valid = hub.config;
  const reloadWith = async (config: object, outcome: string) => {
    hub.configure(config);
    hub.process?.kill('SIGHUP');
    await expect.poll(() => hub.output).toContain(outcome);
  };

  await reloadWith({ ...valid, routes: [{ on: 'incident_analysis', agent: 'nobody' }] }, 'there is no agent');
  await reloadWith({ ...valid, dataDir: './elsewhere' }, 'dataDir needs a restart');
  expect(await hub.send('alerts', alert('Before'))).toMatchObject({ outcome: 'replied' });

  await reloadWith(
    { ...valid, projects: { shop: { alertLabels: { team: 'shop' }, sandbox: { test: 'true' } } } },
    'Reloaded the config',
  );
  expect(await hub.send('alerts', alert('After', { labels: { team: 'shop' } }))).toMatchObject({
    project: 'shop',
  });
  expect((await hub.api('GET', '/abilities')).can).toContain('fix');
});
