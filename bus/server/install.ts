import { execFile } from 'node:child_process';
import { mkdir, mkdtemp, rename, rm } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { messageOf, UsageError } from '../../schemas/errors.ts';
import { isDebian, unpackDebianPackage } from './debian.ts';
import { SHIPPED_NATS, unpackRelease } from './release.ts';
import { isSupported, OLDEST_NATS } from './version.ts';

/** Puts a `nats-server` somewhere below `scratch`, and says where. */
type Source = (scratch: string) => Promise<string>;

async function isSuitable(program: string): Promise<boolean> {
  const printed = await promisify(execFile)(program, ['--version']).catch(() => undefined);
  const version = printed?.stdout.match(/v(\d+\.\d+\.\d+)/)?.[1];
  return version !== undefined && isSupported(version);
}

async function install(unpack: Source, target: string): Promise<void> {
  await mkdir(dirname(target), { recursive: true });
  const scratch = await mkdtemp(`${target}-install-`);
  try {
    const program = await unpack(scratch);
    if (!(await isSuitable(program))) throw new Error('the program that was fetched does not run here');
    // A rename is atomic, so that hubs which start together never see half a program.
    await rename(program, target);
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

/** Finds a suitable `nats-server` on the PATH or in the user's cache, and installs one there if need be. */
export async function provideNatsServer(
  progress: (line: string) => void,
  sources?: Source[],
): Promise<string> {
  const cache = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'signalbox');
  // Each line of NATS has a folder of its own, so that an upgrade replaces no program that a hub is running.
  const cached = join(cache, `nats-${SHIPPED_NATS.replace(/\.\d+$/, '')}`, 'nats-server');
  for (const program of ['nats-server', cached]) if (await isSuitable(program)) return program;

  progress(`Installing nats-server into ${cache} (needed once)…`);
  const failures: string[] = [];
  for (const source of sources ?? (isDebian() ? [unpackDebianPackage, unpackRelease] : [unpackRelease])) {
    try {
      await install(source, cached);
      return cached;
    } catch (error) {
      failures.push(messageOf(error).trim());
    }
  }

  const problem = `Could not install nats-server: ${failures.join('\nNor from the next source: ')}`;
  const earlier = join(cache, 'nats-server');
  if (!(await isSuitable(earlier)))
    throw new UsageError(`${problem}\nPut nats-server ${OLDEST_NATS} or later on the PATH, or set nats.url.`);
  progress(`${problem}\nGoing on with the older ${earlier}.`);
  return earlier;
}
