import { readFileSync, writeFileSync } from 'node:fs';
import { request } from 'node:https';
import { join } from 'node:path';
import type { TLSSocket } from 'node:tls';
import { beforeAll, expect, test } from 'vitest';
import { alert } from '../support/alerts.ts';
import { issueCertificate } from '../support/certificates.ts';
import { signalbox } from '../support/cli.ts';
import { SECRET, TestHub } from '../support/hub.ts';
import { freePort, scratchDir } from '../support/scratch.ts';

let dir: string;
let hub: TestHub;
let main: string;
let hooks: string;

const read = (name: string) => readFileSync(join(dir, name), 'utf8');
const tlsOf = (cert: string, key = cert) => ({
  certFile: join(dir, `${cert}.crt`),
  keyFile: join(dir, `${key}.key`),
});

function ask(url: string, { as = '', token = hub.token, body = undefined as object | undefined } = {}) {
  const options = {
    agent: false as const,
    ca: read('ca.crt'),
    ...(as && { cert: read(`${as}.crt`), key: read(`${as}.key`) }),
    method: body ? 'POST' : 'GET',
    headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json' },
  };
  return new Promise<any>((resolve, reject) =>
    request(url, options, (response) =>
      resolve({
        status: response.resume().statusCode,
        cookie: response.headers['set-cookie']?.[0],
        server: (response.socket as TLSSocket).getPeerCertificate().subject.CN,
      }),
    )
      .on('error', reject)
      .end(JSON.stringify(body)),
  );
}

beforeAll(async () => {
  dir = scratchDir();
  for (const name of ['ca', 'stranger']) issueCertificate(dir, name);
  for (const name of ['hub', 'ada']) issueCertificate(dir, name, 'ca');
  const [listen, hooksListen] = [`127.0.0.1:${await freePort()}`, `127.0.0.1:${await freePort()}`];
  [main, hooks] = [`https://${listen}`, `https://${hooksListen}`];
  hub = await TestHub.start({
    listen,
    hooksListen,
    defaultRoutes: false,
    connections: { alerts: { type: 'prometheus', webhookSecret: SECRET } },
    access: { tls: { ...tlsOf('hub'), clientCaFile: join(dir, 'ca.crt') } },
  });
});

test('a client needs both a trusted certificate and a token, except for health', async () => {
  expect(await ask(`${main}/api/me`, { as: 'ada' })).toMatchObject({ status: 200 });
  expect(await ask(`${main}/api/me`, { as: 'ada', token: 'wrong' })).toMatchObject({ status: 401 });
  expect(await ask(`${main}/api/me`)).toMatchObject({ status: 403 });
  // Node may end the connection of a certificate that it cannot verify, before any answer.
  expect([403, 'ECONNRESET']).toContain(
    await ask(`${main}/api/me`, { as: 'stranger' }).then(
      ({ status }) => status,
      ({ code }) => code,
    ),
  );
  expect(await ask(`${main}/readyz`)).toMatchObject({ status: 200 });
  expect((await ask(`${main}/auth/login`, { as: 'ada', body: { token: hub.token } })).cookie).toContain(
    'Secure',
  );
});

test('the listener for webhooks has HTTPS too, but asks for no certificate', async () => {
  expect(await ask(`${hooks}/hooks/alerts`, { token: SECRET, body: alert() })).toMatchObject({
    status: 202,
    server: 'hub',
  });
});

test('commands work on this machine with no certificate, and elsewhere with one', async () => {
  expect((await hub.cli('login', '--json')).json.url).toMatch(`${main}/login#`);
  writeFileSync(join(dir, 'ada.pem'), read('ada.crt') + read('ada.key'));
  const env = { SIGNALBOX_URL: main, SIGNALBOX_TOKEN: hub.token, NODE_EXTRA_CA_CERTS: join(dir, 'ca.crt') };
  expect((await signalbox(['token', 'list'], { env })).stderr).toContain('needs a client certificate');
  expect(
    (await signalbox(['token', 'list'], { env: { ...env, SIGNALBOX_CLIENT_CERT: join(dir, 'ada.pem') } }))
      .status,
  ).toBe(0);
});

test('a renewed certificate is served without a restart, and clients are still checked', async () => {
  issueCertificate(dir, 'hub', 'ca', 'renewed');
  await expect
    .poll(() => ask(`${main}/api/me`, { as: 'ada' }))
    .toMatchObject({ status: 200, server: 'renewed' });
  expect(await ask(`${main}/api/me`)).toMatchObject({ status: 403 });
});

test('a key that does not belong to the certificate stops the start, and is named', async () => {
  await expect(TestHub.start({ defaultRoutes: false, access: { tls: tlsOf('hub', 'ada') } })).rejects.toThrow(
    /status 2:[\s\S]*Cannot serve HTTPS with .*ada\.key/,
  );
});
