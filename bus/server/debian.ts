import { execFile } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { mkdir, readdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';

const KEYRING = '/usr/share/keyrings/debian-archive-keyring.gpg';

/** The first suite with a line of NATS that its makers support. Its program runs on Debian 12 as well. */
const SUITE = 'forky';
const DEFAULT_MIRROR = 'https://deb.debian.org/debian';

const run = promisify(execFile);

/** Ubuntu can have Debian's keyring too, but none of its mirrors has Debian's packages. */
export const isDebian = (osRelease = '/etc/os-release'): boolean =>
  existsSync(osRelease) && /^ID="?debian"?$/m.test(readFileSync(osRelease, 'utf8'));

async function sourceWith(field: string, wanted: RegExp, ...options: string[]): Promise<string | undefined> {
  const { stdout } = await run('apt-get', [
    'indextargets',
    ...options,
    '--format',
    `$(REPO_URI) $(${field})`,
  ]);
  return stdout
    .split('\n')
    .find((line) => wanted.test(line))
    ?.split(' ')[0];
}

/** Many vendors' sources end in `/debian` too. Before apt has fetched any label, only a suite of updates tells Debian's own. */
export const machineMirror = async (): Promise<string> =>
  (await sourceWith('LABEL', /^\S+ Debian$/)) ??
  (await sourceWith('RELEASE', / [a-z]+-updates$/, '--no-release-info')) ??
  DEFAULT_MIRROR;

/** Uses apt with a private source list and state, so it needs no root and apt still checks the signatures. */
export async function unpackDebianPackage(scratch: string, suite = SUITE): Promise<string> {
  const sources = join(scratch, 'sources.list');
  await writeFile(sources, `deb [signed-by=${KEYRING}] ${await machineMirror()} ${suite} main\n`);
  await mkdir(join(scratch, 'lists', 'partial'), { recursive: true });
  await writeFile(join(scratch, 'status'), '');

  const options = [
    `Dir::Etc::SourceList=${sources}`,
    'Dir::Etc::SourceParts=-',
    `Dir::State::Lists=${join(scratch, 'lists')}`,
    `Dir::State::Status=${join(scratch, 'status')}`,
    `Dir::Cache=${scratch}`,
    'Acquire::Languages=none',
    'Acquire::Retries=1',
    'APT::Update::Error-Mode=any',
  ].flatMap((option) => ['-o', option]);
  await run('apt-get', [...options, 'update'], { cwd: scratch });
  await run('apt-get', [...options, 'download', 'nats-server'], { cwd: scratch });

  const archive = (await readdir(scratch)).find((name) => name.endsWith('.deb'));
  if (!archive) throw new Error('apt-get downloaded no package');
  await run('dpkg', ['-x', archive, 'unpacked'], { cwd: scratch });
  return join(scratch, 'unpacked', 'usr', 'sbin', 'nats-server');
}
