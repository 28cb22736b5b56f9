import { randomBytes } from 'node:crypto';
import { jetstreamManager } from '@nats-io/jetstream';
import { expect, test } from 'vitest';
import { connectToNats } from '../../bus/connect.ts';
import { alert, alertPipeline } from '../support/alerts.ts';
import { startNats } from '../support/nats.ts';
import { cleanUp } from '../support/scratch.ts';

const login = { user: 'hub', password: 'unused' };
const account = (jetstream: object, permissions: object = {}) => ({
  accounts: { TEAM: { jetstream, users: [{ ...login, permissions }] } },
});

async function hubInAccount(jetstream: object, permissions: object = {}) {
  const server = await startNats(account(jetstream, permissions));
  return (await alertPipeline({ config: { nats: { url: server.url, ...login } } })).hub;
}

test('a hub works in an account that allows no memory storage, and wants a size for each stream', async () => {
  const hub = await hubInAccount({ max_mem: 0, max_file: 2 ** 30, max_bytes_required: true });
  await hub.start();
  expect(await hub.send('alerts', alert())).toMatchObject({ outcome: 'replied' });

  await hub.stop();
  await hub.start();
  expect(await hub.send('alerts', alert('Later'))).toMatchObject({ outcome: 'replied' });
});

test('an account that wants sizes and has no limit to share out is told which setting helps', async () => {
  const hub = await hubInAccount({ max_bytes_required: true });
  await expect(hub.start()).rejects.toThrow('Set nats.storageMegabytes');

  hub.configure({ ...hub.config, nats: { ...hub.config.nats, storageMegabytes: 500 } });
  await hub.start();
  expect(await hub.send('alerts', alert())).toMatchObject({ outcome: 'replied' });
});

test('a lease that NATS refuses shows in the log, in doctor, in the metrics and in /readyz', async () => {
  const hub = await hubInAccount({}, { publish: { deny: ['$KV.signalbox-lease.>'] } });
  await hub.start();
  const get = (path: string) => fetch(hub.url + path, { headers: { authorization: `Bearer ${hub.token}` } });

  await expect.poll(() => hub.output).toContain('"chore":"renew the lease"');
  expect((await hub.cli('doctor')).stdout).toMatch(
    /FAIL upkeep: cannot renew the lease: .*Permissions Violation/,
  );
  expect(await (await get('/metrics')).text()).toContain('signalbox_chores_failing 1');
  expect(await (await get('/readyz')).text()).toContain('renew the lease');
});

test('a backup with no sizes is restored into an account that wants them, unless it would not fit', async () => {
  const hub = await hubInAccount({});
  await hub.start();
  const { trace_id } = await hub.send('alerts', {
    ...alert(),
    padding: randomBytes(400_000).toString('hex'),
  });
  await hub.cli('backup', 'saved.backup');
  await hub.stop();
  async function moveTo(max_file: number) {
    const { url } = await startNats(account({ max_file, max_bytes_required: true }));
    hub.configure({ ...hub.config, nats: { url, ...login } });
  }

  await moveTo(2 ** 20);
  expect((await hub.cli('restore', 'saved.backup')).stderr).toMatch(/bodies holds \d+ bytes, and may have/);

  await moveTo(2 ** 30);
  expect(await hub.cli('restore', 'saved.backup')).toMatchObject({ status: 0 });
  await hub.start();
  expect(await hub.settled(trace_id)).toMatchObject({ outcome: 'replied' });
  expect((await hub.cli('audit', 'verify', '--json')).json).toMatchObject({ ok: true });
});

test('a consumer that NATS keeps refusing shows in the log, in doctor and in /readyz, until it is allowed', async () => {
  const server = await startNats(account({}));
  const { hub } = await alertPipeline({ config: { nats: { url: server.url, ...login } } });
  await hub.start();
  const nats = await connectToNats({ url: [server.url], ...login }, 'test');
  cleanUp(() => nats.close());
  const { consumers } = await jetstreamManager(nats);
  const readiness = async () => (await fetch(`${hub.url}/readyz`)).text();

  server.reload(account({}, { publish: { deny: ['$JS.API.CONSUMER.CREATE.>'] } }));
  await expect
    .poll(() => consumers.add('SIGNALBOX_SEALS', { ack_policy: 'none' }).catch(String))
    .toMatch('Violation');
  for await (const { name } of consumers.list('SIGNALBOX_RUNS'))
    await consumers.delete('SIGNALBOX_RUNS', name);
  const { trace_id } = await hub.post('alerts', alert());

  await expect
    .poll(readiness, { interval: 500 })
    .toMatch(/delivers nothing from SIGNALBOX_RUNS: .*Violation/);
  expect(hub.output).toContain('cannot follow the journal');
  expect((await hub.cli('doctor')).stdout).toMatch(/FAIL .*delivers nothing/);

  server.reload(account({}));
  expect(await hub.settled(trace_id)).toMatchObject({ outcome: 'replied' });
  await expect.poll(readiness).not.toContain('delivers nothing');
});
