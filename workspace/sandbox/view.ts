import { existsSync, readdirSync } from 'node:fs';
import { realpath } from 'node:fs/promises';
import { homedir } from 'node:os';
import { posix } from 'node:path';
import type { Config } from '../../schemas/config/index.ts';
import { Refused } from '../../schemas/errors.ts';
import type { Confinement } from './job.ts';

/** What the hub or the worker keeps on this machine. No command sees it. */
export type OwnFolders = Pick<Config, 'dir' | 'dataDir'> & { keys: Pick<Config['keys'], 'dir'> };

const CHECKOUT = '/work';
/** The home folder of a project whose dependencies the sandbox installs. */
export const DEPENDENCIES = '/deps';
const SYSTEM = ['/usr', '/bin', '/sbin', '/lib', '/lib64', '/etc/alternatives', '/etc/ld.so.cache'];
/** What toolchains need of /etc. Maven's settings.xml is not among it, since it may hold passwords. */
const TOOLCHAIN_SETTINGS = [
  'ssl/certs',
  'pki/ca-trust/extracted',
  'pki/tls/certs',
  'maven/m2.conf',
  'maven/logging',
];
const MB = 2 ** 20;

const holds = (outer: string, inner: string): boolean => !/^\.\.(\/|$)/.test(posix.relative(outer, inner));
const real = (path: string): Promise<string> => realpath(path).catch(() => path);
const placeOf = ({ dir, at = dir }: Confinement['mounts'][number]) => posix.resolve(CHECKOUT, at);
const scratch = (path: string, megabytes: number) => ['--size', `${megabytes * MB}`, '--tmpfs', path];

const toolchainSettings = (): string[] =>
  [...TOOLCHAIN_SETTINGS, ...readdirSync('/etc').filter((name) => /^java(-|$)/.test(name))].map(
    (name) => `/etc/${name}`,
  );

/** Shows the hub's own Node.js as `bin/node` in a folder. Some builds, such as conda's, need their libraries beside it. */
export const nodeMountsAt = (folder: string) =>
  [
    { dir: process.execPath, at: `${folder}/bin/node` },
    { dir: posix.join(process.execPath, '../../lib'), at: `${folder}/lib` },
  ].filter(({ dir }) => existsSync(dir));

/** Whether a mount takes the place of this file of the repository. */
export const isUnderMount = (path: string, { mounts }: Confinement): boolean =>
  mounts.some((mount) => holds(placeOf(mount), posix.join(CHECKOUT, path)));

/** Bubblewrap's arguments for all that a command sees: the system's programs, the project's mounts and empty space. */
export async function viewOf(
  config: OwnFolders,
  { mounts, diskMb, cacheMb }: Confinement,
  hasDependencies: boolean,
): Promise<string[]> {
  const stores = await Promise.all([config.dataDir, config.keys.dir].map(real));
  const hidden = [...stores, await real(config.dir), await real(homedir())];

  const mounted: string[] = [];
  for (const mount of mounts) {
    const source = await real(mount.dir);
    if (hidden.some((path) => holds(source, path)) || stores.some((path) => holds(path, source)))
      throw new Refused(`the sandbox mount ${mount.dir} would show the hub's config, data, keys or home`);
    mounted.push('--ro-bind', source, placeOf(mount));
  }
  // A hub may be installed among the system's programs, as in /usr/src/app.
  const covered = hidden.filter((path) => SYSTEM.some((folder) => holds(folder, path)));

  return [
    ...scratch('/etc', 1),
    ...[...SYSTEM, ...toolchainSettings()].flatMap((path) => ['--ro-bind-try', path, path]),
    ...covered.sort().flatMap((path) => scratch(path, 1)),
    ...['--proc', '/proc', '--dev', '/dev'],
    ...scratch('/dev/shm', 64),
    ...scratch('/tmp', diskMb),
    ...scratch(CHECKOUT, diskMb),
    ...(hasDependencies ? scratch(DEPENDENCIES, cacheMb) : []),
    ...mounted,
    ...['--remount-ro', '/dev', '--remount-ro', '/', '--chdir', CHECKOUT],
  ];
}
