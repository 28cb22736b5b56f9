import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { messageOf } from '../../schemas/errors.ts';

/** What the installer and the files in deploy/ bring. NATS's makers support their two latest lines. */
export const SHIPPED_NATS = '2.15.1';

const RELEASE = `https://github.com/nats-io/nats-server/releases/download/v${SHIPPED_NATS}`;

/** The NATS project's names for Node.js's platforms. */
const BUILDS: Record<string, string> = {
  'darwin-arm64': 'darwin-arm64',
  'darwin-x64': 'darwin-amd64',
  'freebsd-x64': 'freebsd-amd64',
  'linux-arm': 'linux-arm7',
  'linux-arm64': 'linux-arm64',
  'linux-ppc64': 'linux-ppc64le',
  'linux-s390x': 'linux-s390x',
  'linux-x64': 'linux-amd64',
};

export function buildFor(platform: string, arch: string): string {
  if (platform === 'win32') throw new Error('it is not installed on Windows, so run Signalbox in WSL');
  const build = BUILDS[`${platform}-${arch}`];
  if (!build) throw new Error(`no build is known for ${platform} on ${arch}`);
  return `nats-server-v${SHIPPED_NATS}-${build}`;
}

/** Node.js's own `fetch` takes no notice of HTTPS_PROXY. */
async function download(url: string): Promise<Buffer> {
  const { EnvHttpProxyAgent, fetch } = await import('undici');
  const dispatcher = new EnvHttpProxyAgent();
  try {
    const response = await fetch(url, { dispatcher, signal: AbortSignal.timeout(300_000) });
    if (!response.ok) throw new Error(`it answered ${response.status}`);
    return Buffer.from(await response.arrayBuffer());
  } catch (error) {
    throw new Error(`${url}: ${messageOf((error instanceof Error && error.cause) || error)}`);
  } finally {
    await dispatcher.destroy();
  }
}

/** Fetches the NATS project's own build for this machine, and checks it against the published checksum. */
export async function unpackRelease(scratch: string, release = RELEASE): Promise<string> {
  const build = buildFor(process.platform, process.arch);
  const name = `${build}.tar.gz`;
  const [archive, checksums] = await Promise.all([
    download(`${release}/${name}`),
    download(`${release}/SHA256SUMS`),
  ]);

  const checksum = createHash('sha256').update(archive).digest('hex');
  const lines = checksums.toString().split('\n');
  if (!lines.some((line) => line.startsWith(checksum) && line.trimEnd().endsWith(name))) {
    throw new Error(`${name} does not match its published checksum`);
  }

  await writeFile(join(scratch, name), archive);
  await promisify(execFile)('tar', ['-xzf', name], { cwd: scratch });
  return join(scratch, build, 'nats-server');
}
