import { generateKeyPairSync, sign } from 'node:crypto';
import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test, vi } from 'vitest';
import { Unavailable, UsageError } from '../../schemas/errors.ts';
import { alert, alertPipeline } from '../support/alerts.ts';
import { passTime } from '../support/clock.ts';
import { startSink } from '../support/http.ts';
import { recordsOf, TestHub } from '../support/hub.ts';
import { keyBuckets, openKeyring, setClock, writingKey } from '../support/keyring.ts';
import { startNats } from '../support/nats.ts';
import { cleanUp, freePort, scratchDir } from '../support/scratch.ts';
import { startVault } from '../support/vault.ts';

const DAY_MS = 86_400_000;
let vault;
let newBucket;
beforeAll(async () => {
  [vault, newBucket] = await Promise.all([startVault(), keyBuckets()]);
  await vault.call('sys/auth/machines', { type: 'approle' });
});

const open = async (settings: object, bucket?) =>
  openKeyring(bucket ?? (await newBucket()), { dir: scratchDir(), vault: { url: vault.url, ...settings } });

async function whileSealed(work: () => Promise<void>) {
  await vault.seal();
  await work().finally(vault.unseal);
}

async function appRole(name: string, settings = {}) {
  const role = `auth/machines/role/${name}`;
  await vault.call(role, { token_policies: ['signalbox'], token_no_default_policy: true, ...settings });
  return {
    mount: 'machines',
    roleId: (await vault.call(`${role}/role-id`)).data.role_id,
    secretId: (await vault.call(`${role}/secret-id`, {})).data.secret_id,
  };
}

/** The live tokens that Vault has given to a role. */
async function tokensOf(role: string) {
  const { keys } = (await vault.call('auth/token/accessors?list=true')).data;
  const lookUp = (accessor) => vault.call('auth/token/lookup-accessor', { accessor }).catch(() => ({}));
  const tokens = await Promise.all(keys.map(lookUp));
  return tokens.map(({ data }) => data).filter((token) => token?.meta?.role_name === role);
}

test('a key file moves to Vault, whose key then rotates, with the first trace readable throughout', async () => {
  const { hub } = await alertPipeline();
  await hub.start();
  const old = await hub.send('alerts', alert());
  await hub.stop();

  await vault.call('transit/keys/signalbox/rotate', {});
  const withoutVault = hub.config;
  const token = await vault.token();
  hub.env = { DEBUG: 'node-vault' };
  hub.configure({ ...withoutVault, keys: { vault: { url: vault.url, token } } });
  await hub.start();
  const storedUnder = async () => (await hub.cli('keys', 'rewrap', '--json')).json.stored;
  expect(await storedUnder()).toMatchObject([{ wrapping_key: 'Vault transit/signalbox v2' }]);
  await hub.cli('keys', 'rotate', '--wrapping');
  expect(await storedUnder()).toMatchObject([{ wrapping_key: 'Vault transit/signalbox v3' }]);
  await hub.stop();

  rmSync(join(hub.dir, 'keys/master.key'));
  await vault.call('transit/keys/signalbox/config', { min_decryption_version: 3 });
  await hub.start();
  expect(recordsOf(await hub.settled(old.trace_id), 'report')).toEqual(recordsOf(old, 'report'));
  expect(hub.output).not.toMatch(new RegExp(`${token}|plaintext`));
  await hub.stop();

  hub.configure(withoutVault);
  expect(await hub.cli('serve')).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/Add keys\.vault/),
  });
  expect(existsSync(join(hub.dir, 'keys/master.key'))).toBe(false);
});

test('with Vault sealed a hub works on; once it lacks the current key it answers 503 until Vault is back', async () => {
  const keys = { vault: { url: vault.url, token: await vault.token() } };
  const nats = { url: (await startNats()).url };
  const { hub } = await alertPipeline({ config: { keys, nats } });
  await hub.start();
  await whileSealed(async () => {
    expect((await hub.send('alerts', alert('Sealed'))).outcome).toBe('replied');
    expect(await hub.api('POST', '/keys/rotate', {})).toMatchObject({ status: 503 });
    expect(await hub.post('alerts', alert('Still'))).toMatchObject({ status: 202 });
  });

  // Another hub rotates while this one is frozen, so it never gets the new key.
  const other = await TestHub.start({ keys, nats, defaultRoutes: false });
  hub.process?.kill('SIGSTOP');
  await other.api('POST', '/keys/rotate', {});
  await whileSealed(async () => {
    hub.process?.kill('SIGCONT');
    await expect.poll(async () => (await fetch(`${hub.url}/readyz`)).status).toBe(503);
    expect(await hub.post('alerts', alert('Refused'))).toMatchObject({
      status: 503,
      error: expect.stringContaining('Vault is sealed'),
    });
  });
  expect(await hub.post('alerts', alert('Refused'))).toMatchObject({ status: 202, duplicate: false });
});

test('an outage spans one midnight, and old keys are unavailable only while it lasts', async () => {
  const [bucket, token] = [await newBucket(), await vault.token()];
  setClock('2030-01-01T12:00:00Z');
  const old = await writingKey(await open({ token }, bucket));
  setClock('2030-01-10T23:59:00Z');
  const keyring = await open({ token }, bucket);

  await whileSealed(async () => {
    await expect(keyring.traceKey(old.id, 'trace')).rejects.toThrow(Unavailable);
    setClock(Date.now() + DAY_MS);
    expect((await writingKey(keyring)).id).toBe('2030-01-11');
    setClock(Date.now() + DAY_MS);
    await expect(keyring.currentKeyId()).rejects.toThrow(Unavailable);
  });
  expect((await writingKey(keyring)).id).toBe('2030-01-12');
  expect(await keyring.traceKey(old.id, 'trace')).toEqual(old.key);
});

test('a wrong key, token or address stops the start, and no key is made in Vault', async () => {
  const bucket = await newBucket();
  const token = vault.rootToken;
  await open({ token }, bucket);
  await vault.call('transit/keys/other', {});

  await expect(open({ token, key: 'other' }, bucket)).rejects.toThrow(/does not open this journal/);
  await expect(open({ token, key: 'typo' })).rejects.toThrow(/Vault has no key transit\/keys\/typo/);
  await expect(vault.call('transit/keys/typo')).rejects.toThrow('404');
  await expect(open({ token: 'wrong' })).rejects.toThrow(UsageError);
  await expect(open({ token, url: `http://127.0.0.1:${await freePort()}` })).rejects.toThrow(Unavailable);
});

test('an AppRole login is renewed, and made afresh when it is revoked', async () => {
  const { stored } = await open({ appRole: await appRole('renewed', { token_ttl: '1h' }) });
  passTime(40 * 60_000);
  await stored.wrapper.keepAlive();
  const tokens = await tokensOf('renewed');
  expect(tokens).toMatchObject([{ last_renewal_time: expect.any(Number) }]);

  await vault.call('auth/token/revoke-accessor', { accessor: tokens[0].accessor });
  expect(await stored.unwrap('root')).toHaveLength(32);
});

test('a login that renewal cannot extend is replaced before it runs out', async () => {
  const login = await appRole('capped', { token_ttl: '1h', token_max_ttl: '1h' });
  const { stored } = await open({ appRole: login });
  await expect.poll(async () => (await tokensOf('capped'))[0].ttl).toBeLessThan(3598);
  passTime(40 * 60_000);
  await stored.wrapper.keepAlive();
  expect(await tokensOf('capped')).toHaveLength(2);
});

test('a token file is read again when its token stops working', async () => {
  const first = await vault.token();
  const tokenFile = join(scratchDir({ token: `${first}\n` }), 'token');
  const { stored } = await open({ tokenFile });
  writeFileSync(tokenFile, await vault.token());
  await vault.call('auth/token/revoke', { token: first });
  expect(await stored.unwrap('root')).toHaveLength(32);
});

test('a Kubernetes service account logs in, with a stand-in for TokenReview', async () => {
  const username = 'system:serviceaccount:ci:signalbox';
  const account = { namespace: 'ci', serviceaccount: { name: 'signalbox', uid: 'u1' } };
  const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  const signed = [{ alg: 'RS256' }, { sub: username, 'kubernetes.io': account }]
    .map((part) => Buffer.from(JSON.stringify(part)).toString('base64url'))
    .join('.');
  const jwt = `${signed}.${sign('sha256', Buffer.from(signed), privateKey).toString('base64url')}`;

  const kubernetes = await startSink(({ url, json }) => {
    const authenticated = url.endsWith('/tokenreviews') && json.spec.token === jwt;
    return { body: JSON.stringify({ status: { authenticated, user: { username, uid: 'u1' } } }) };
  });
  await vault.call('sys/auth/kubernetes', { type: 'kubernetes' });
  await vault.call('auth/kubernetes/config', { kubernetes_host: kubernetes.url, disable_local_ca_jwt: true });
  await vault.call('auth/kubernetes/role/hub', {
    bound_service_account_names: ['signalbox'],
    bound_service_account_namespaces: ['ci'],
    token_policies: ['signalbox'],
  });

  const dir = scratchDir({ good: jwt, unknown: `${signed}.AAAA` });
  const logIn = (file: string) => open({ kubernetes: { role: 'hub', jwtFile: join(dir, file) } });
  expect(await (await logIn('good')).stored.wrapper.current()).toMatch(/^Vault transit\/signalbox/);
  await expect(logIn('unknown')).rejects.toThrow(/refused auth\/kubernetes\/login/);
});

test('any mount works behind a private CA, and the environment cannot turn the check off', async () => {
  const secure = await startVault({ tls: true, mount: 'team/wrapping' });
  const settings = { url: secure.url, mount: '/team/wrapping/', token: await secure.token() };
  vi.stubEnv('VAULT_SKIP_VERIFY', 'false');
  cleanUp(vi.unstubAllEnvs);
  await expect(open(settings)).rejects.toThrow(/certificate/);
  const { stored } = await open({ ...settings, caFile: secure.caFile });
  expect(await stored.wrapper.current()).toBe('Vault team/wrapping/signalbox v1');
});

// Namespaces need Vault Enterprise, so only the header is checked, on its way to a Vault that has the root alone.
test('the namespace goes with every request', async () => {
  const relay = await startSink(async ({ method, url, headers, text }) => {
    const token = headers['x-vault-token'];
    const init = {
      method,
      headers: token ? { 'x-vault-token': String(token) } : {},
      body: text || undefined,
    };
    const response = await fetch(vault.url + url, init);
    return { status: response.status, body: await response.text() };
  });
  await open({ url: relay.url, namespace: 'team/ci', appRole: await appRole('namespaced') });
  expect(new Set(relay.requests.map(({ headers }) => headers['x-vault-namespace']))).toEqual(
    new Set(['team/ci']),
  );
});

test.each([
  ['transit/keys/signalbox/config', { exportable: true }],
  ['transit/encrypt/another', { plaintext: '' }],
  ['transit/keys/another', {}],
])('the deployed policy refuses %s', async (path, body) => {
  const headers = { 'x-vault-token': await vault.token() };
  const response = await fetch(`${vault.url}/v1/${path}`, {
    method: 'POST',
    headers,
    body: JSON.stringify(body),
  });
  expect(response.status).toBe(403);
});
