import { execFileSync } from 'node:child_process';
import { hash } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { afterEach, expect, test, vi } from 'vitest';
import { startSink } from '../../test/support/http.ts';
import { cleanUp, scratchDir } from '../../test/support/scratch.ts';
import { buildFor, SHIPPED_NATS, unpackRelease } from './release.ts';
import { isSupported } from './version.ts';

const build = buildFor(process.platform, process.arch);

async function releaseSite(checksumOf: (archive: Buffer) => string) {
  const archive = execFileSync('tar', ['-cz', build], {
    cwd: scratchDir({ [`${build}/nats-server`]: 'the program' }),
  });
  const files = { [`/${build}.tar.gz`]: archive, '/SHA256SUMS': `${checksumOf(archive)}  ${build}.tar.gz\n` };
  return (await startSink(({ url }) => (files[url] ? { body: files[url] as any } : { status: 404 }))).url;
}

test('a release is unpacked only if it matches its checksum', async () => {
  const genuine = await releaseSite((archive) => hash('sha256', archive));
  expect(readFileSync(await unpackRelease(scratchDir(), genuine), 'utf8')).toBe('the program');

  const altered = await releaseSite(() => hash('sha256', 'something else'));
  await expect(unpackRelease(scratchDir(), altered)).rejects.toThrow('checksum');
});

afterEach(() => vi.unstubAllEnvs());

test('a release is fetched through HTTPS_PROXY', async () => {
  const tunnels: string[] = [];
  const proxy = createServer().on('connect', ({ url = '' }, socket) => {
    tunnels.push(url);
    socket.end('HTTP/1.1 403 Forbidden\r\n\r\n');
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  cleanUp(() => proxy.close());
  for (const name of ['https_proxy', 'no_proxy', 'NO_PROXY']) vi.stubEnv(name, undefined);
  vi.stubEnv('HTTPS_PROXY', `http://127.0.0.1:${(proxy.address() as any).port}`);
  const { host } = new URL((await startSink()).url);

  await expect(unpackRelease(scratchDir(), `https://${host}`)).rejects.toThrow(host);

  expect(tunnels).toContain(host);
});

test('a platform gets the name that NATS gives its build, or is told at once that it has none', () => {
  expect(buildFor('linux', 'arm')).toBe(`nats-server-v${SHIPPED_NATS}-linux-arm7`);
  expect(buildFor('darwin', 'x64')).toBe(`nats-server-v${SHIPPED_NATS}-darwin-amd64`);
  expect(() => buildFor('win32', 'x64')).toThrow('WSL');
  expect(() => buildFor('aix', 'ppc64')).toThrow('no build');
});

test.each(['Dockerfile', 'compose/compose.yaml', 'helm/signalbox/values.yaml'])(
  '%s ships the same NATS',
  (file) => {
    expect(readFileSync(new URL(`../../deploy/${file}`, import.meta.url), 'utf8')).toContain(
      `nats:${SHIPPED_NATS}-alpine`,
    );
  },
);

test('versions are compared as numbers', () => {
  expect(['2.9.25', '2.10.3', '2.10.27', '2.10.100', '2.15.1', '10.0.0'].filter(isSupported)).toEqual([
    '2.10.27',
    '2.10.100',
    '2.15.1',
    '10.0.0',
  ]);
});
