import { expect, test } from 'vitest';
import { alert, alertPipeline } from '../support/alerts.ts';
import { startNats } from '../support/nats.ts';

async function hubInAccount(jetstream: object, permissions: object = {}) {
  const login = { user: 'hub', password: 'unused' };
  const server = await startNats({ accounts: { TEAM: { jetstream, users: [{ ...login, permissions }] } } });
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
