import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { jetstreamManager } from '@nats-io/jetstream';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { connectToNats } from '../../bus/connect.ts';
import { provideNatsServer } from '../../bus/server/install.ts';
import { alert, alertPipeline, ECHO } from '../support/alerts.ts';
import { formCluster } from '../support/cluster.ts';
import { deployed, renderChart, run, startServer } from '../support/deploy.ts';
import { SECRET, TestHub } from '../support/hub.ts';
import { cleanUp, freePort, scratchDir, writeFiles } from '../support/scratch.ts';

const password = () => `p${randomBytes(16).toString('hex')}`;
const PASSWORDS = {
  NATS_HUB_PASSWORD: password(),
  NATS_AGENTS_PASSWORD: password(),
  NATS_ADMIN_PASSWORD: password(),
};
const ADMIN = { user: 'admin', password: PASSWORDS.NATS_ADMIN_PASSWORD };
const IMAGE = { repository: 'example/signalbox' };

async function startDeployedNats(args: string[], options: { cwd?: string; env: object }) {
  const port = await freePort();
  const program = await provideNatsServer(console.error);
  const here = [...args, '--store_dir', scratchDir(), '--addr', '127.0.0.1', '--port', String(port)];
  await run('env', ['-C', options.cwd ?? '.', program, '-t', ...here], options.env);
  const server = await startServer(program, here, 'Server is ready', options);
  return Object.assign(server, { url: `nats://127.0.0.1:${port}` });
}

/** Follows docs/deployment.md, with Vault's address and folder moved to this machine. */
async function startDeployedVault() {
  const address = `127.0.0.1:${await freePort()}`;
  const dir = scratchDir();
  const config = readFileSync(deployed('vault/server.hcl'), 'utf8');
  writeFiles(dir, {
    'server.hcl': config.replace('0.0.0.0:8200', address).replace('/vault/file', `${dir}/file`),
  });
  const env = { VAULT_ADDR: `http://${address}`, HOME: dir };
  await startServer('vault', ['server', `-config=${dir}/server.hcl`], 'Vault server started', { env });

  const init = await run(
    'vault',
    ['operator', 'init', '-key-shares=1', '-key-threshold=1', '-format=json'],
    env,
  );
  const { unseal_keys_b64, root_token } = JSON.parse(init.stdout);
  await run('vault', ['operator', 'unseal', unseal_keys_b64[0]], env);
  const setUp = () => run('sh', [deployed('vault/setup.sh')], { ...env, VAULT_TOKEN: root_token });
  await setUp();
  return { url: env.VAULT_ADDR, envLine: (await setUp()).stdout };
}

/** Uses each part of NATS that a hub needs a permission for. */
async function exercise(hub: TestHub) {
  const trace = await hub.send('alerts', {
    ...alert('Large'),
    padding: randomBytes(100_000).toString('hex'),
  });
  expect(trace.outcome).toBe('replied');
  const commands = [
    ['keys', 'rotate'],
    ['keys', 'rewrap'],
    ['backup', 'saved.backup'],
    ['trace', 'export', trace.trace_id, '--out', 'bundle.json'],
    ['trace', 'erase', trace.trace_id, '--yes'],
    ['audit', 'verify'],
  ];
  for (const command of commands) {
    const { status, stderr } = await hub.cli(...command);
    expect(status, `${command.join(' ')}: ${stderr}`).toBe(0);
  }
  return trace;
}

test("a hub runs from Compose's config, on NATS and Vault started from Compose's files", async () => {
  const vault = await startDeployedVault();
  const lines = Object.entries({ ...PASSWORDS, WEBHOOK_SECRET: SECRET }).map(
    ([name, value]) => `${name}=${value}\n`,
  );
  const envFile = join(scratchDir({ env: lines.join('') + vault.envLine }), 'env');
  const compose = ['--file', deployed('compose/compose.yaml'), '--env-file', envFile];
  const { services } = JSON.parse(
    (await run('docker-compose', [...compose, 'config', '--format', 'json'])).stdout,
  );

  // The image's program does not start without it.
  expect(services.vault.cap_add).toContain('IPC_LOCK');

  const nats = await startDeployedNats(['--config', deployed('nats/server.conf')], {
    env: services.nats.environment,
  });
  const { keys, nats: login, connections } = parse(readFileSync(deployed('compose/hub.yaml'), 'utf8'));
  const { hub } = await alertPipeline({
    config: { keys: { vault: { ...keys.vault, url: vault.url } }, nats: { ...login, url: nats.url } },
  });
  hub.configure({ ...hub.config, connections: { ...hub.config.connections, ...connections } });
  hub.env = services.hub.environment;
  await exercise(await hub.start());
  expect(nats.log).not.toMatch(/Violation/);
  expect(hub.env).not.toHaveProperty('NATS_ADMIN_PASSWORD');

  async function managerFor(user: string, password: string) {
    const connection = await connectToNats({ url: [nats.url], user, password }, 'test');
    cleanUp(() => connection.close());
    return jetstreamManager(connection, { checkAPI: false });
  }
  const asHub = await managerFor('hub', PASSWORDS.NATS_HUB_PASSWORD);
  expect(
    await asHub.streams.purge('KV_signalbox-state', { filter: '$KV.signalbox-state.quotas.>' }),
  ).toMatchObject({ success: true });
  await expect(asHub.streams.delete('SIGNALBOX_EVENTS')).rejects.toThrow(/Permissions Violation/);
  await expect(asHub.streams.purge('KV_signalbox-keys')).rejects.toThrow(/Permissions Violation/);
  const asAgent = await managerFor('agents', PASSWORDS.NATS_AGENTS_PASSWORD);
  await expect(asAgent.streams.info('SIGNALBOX_EVENTS')).rejects.toThrow(/Permissions Violation/);
}, 180_000);

test("two hubs run from the chart's config, on its three servers with TLS, and restore there", async () => {
  const find = await renderChart({ image: IMAGE, keys: { secret: 'keys' }, nats: { storageGi: 5 } });
  const cwd = scratchDir({ 'keys/master.key': randomBytes(32).toString('base64') });
  writeFiles(join(cwd, 'conf'), find('ConfigMap', 'nats').data);
  await run(deployed('nats/make-certificate.sh'), [join(cwd, 'tls'), 'IP:127.0.0.1,DNS:localhost']);

  const [container] = find('StatefulSet', 'nats').spec.template.spec.containers;
  const given = Object.fromEntries(container.env.map(({ name, value }) => [name, value ?? PASSWORDS[name]]));
  const tls = { caFile: join(cwd, 'tls/ca.crt') };
  const startServerOfChart = (place: number, addresses: string[]) => {
    const routes = given.NATS_ROUTES.replace(
      /signalbox-nats-(\d)\.signalbox-nats\.ci\.svc:6222/g,
      (_, at) => addresses[at],
    );
    const env = { ...given, NATS_ROUTES: routes, NATS_CLUSTER_LISTEN: addresses[place] };
    return startDeployedNats(['--config', 'conf/cluster.conf', '--name', `nats-${place}`], { cwd, env });
  };
  const { servers, manager, url } = await formCluster(startServerOfChart, { ...ADMIN, tls });
  const reach = { url, tls };

  const chart = parse(find('ConfigMap', 'hub').data['signalbox.yaml']);
  const config = {
    ...chart,
    listen: '127.0.0.1:0',
    hooksListen: '127.0.0.1:0',
    dataDir: './data',
    keys: { dir: join(cwd, 'keys') },
    journal: { ...chart.journal, sealCopy: { dir: './seal' } },
    nats: { ...chart.nats, ...reach },
  };
  const { hub } = await alertPipeline({ config });
  hub.env = PASSWORDS;
  const other = new TestHub(hub.config, { 'mine.mjs': ECHO }, PASSWORDS);
  await Promise.all([hub.start(), other.start()]);
  const kept = await hub.send('alerts', alert('Kept'));
  const erased = await exercise(hub);
  expect(servers.map(({ log }) => log).join()).not.toMatch(/Violation/);

  const admin = new TestHub({ ...hub.config, nats: { ...reach, ...ADMIN } }, { 'mine.mjs': ECHO });
  const restore = () => admin.cli('restore', join(hub.dir, 'saved.backup'), '--replace');
  expect((await restore()).stderr).toMatch(/Stop every hub first/);
  await Promise.all([hub.stop(), other.stop()]);
  expect(await restore()).toMatchObject({ status: 0 });
  expect((await manager.streams.info('SIGNALBOX_EVENTS')).config.num_replicas).toBe(3);

  await other.start();
  expect(await other.settled(kept.trace_id)).toMatchObject({ outcome: 'replied', erased: false });
  expect(await other.settled(erased.trace_id)).toMatchObject({ erased: true });
  expect((await other.cli('audit', 'verify', '--json')).json).toMatchObject({ ok: true });
}, 240_000);

test("the chart keeps a user's config, and mounts a service account's token only for Vault's sake", async () => {
  const vault = { url: 'https://vault.example.com', kubernetes: { role: 'signalbox' } };
  const config = {
    journal: { retention: '30d' },
    connections: { ci: { type: 'jenkins', webhookSecret: '${CI}' } },
  };
  const withVault = await renderChart({
    image: IMAGE,
    keys: { vault },
    config,
    hubs: { envSecret: 'hooks' },
  });
  expect(parse(withVault('ConfigMap', 'hub').data['signalbox.yaml'])).toMatchObject({
    ...config,
    keys: { vault },
    journal: { retention: '30d', sealCopy: { dir: expect.any(String) } },
  });

  const withFile = await renderChart({ image: IMAGE, keys: { secret: 'keys' } });
  const mountsToken = (find) => find('StatefulSet', 'hub').spec.template.spec.automountServiceAccountToken;
  expect([withVault, withFile].map(mountsToken)).toEqual([true, false]);
  await expect(renderChart({ image: IMAGE })).rejects.toThrow(/Set keys.vault or keys.secret/);
});

test('systemd finds no fault in the unit', async () => {
  const { stderr } = await run('systemd-analyze', ['verify', deployed('systemd/signalbox.service')]);
  expect(stderr).not.toContain('signalbox');
});
