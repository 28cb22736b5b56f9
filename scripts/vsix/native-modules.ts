import { execFile } from 'node:child_process';
import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { promisify } from 'node:util';
import { ROOT } from './places.ts';

/** Those for which ast-grep's grammars are prebuilt too. */
const PLATFORMS = ['win32-x64-msvc', 'darwin-x64', 'darwin-arm64', 'linux-x64-gnu', 'linux-arm64-gnu'];

const run = promisify(execFile);

/** npm installs only this machine's binary, so each is fetched at the version and checksum of the lock file. */
async function addBinary(name: string, modules: string): Promise<void> {
  const { packages } = JSON.parse(readFileSync(join(ROOT, 'package-lock.json'), 'utf8'));
  const locked: { version: string; integrity: string } = packages[`node_modules/${name}`];
  const folder = join(modules, name);
  mkdirSync(folder, { recursive: true });

  const args = [
    'pack',
    `${name}@${locked.version}`,
    '--json',
    '--prefer-offline',
    '--pack-destination',
    folder,
  ];
  const [{ filename, integrity }] = JSON.parse((await run('npm', args, { cwd: ROOT })).stdout);
  if (integrity !== locked.integrity) throw new Error(`${name} is not the one in package-lock.json`);
  await run('tar', ['-xzf', filename, '--strip-components=1'], { cwd: folder });
  rmSync(join(folder, filename));
}

/** ast-grep's own loaders then choose among the binaries, as they do after an ordinary install. */
export async function addNativeModules(modules: string): Promise<void> {
  const installed = join(ROOT, 'node_modules/@ast-grep');
  const isNeeded = (path: string) => !/^(src|types)$|\.ts$/.test(basename(path));
  for (const name of readdirSync(installed).filter((each) => !each.startsWith('napi-')))
    cpSync(join(installed, name), join(modules, '@ast-grep', name), { recursive: true, filter: isNeeded });
  await Promise.all(PLATFORMS.map((platform) => addBinary(`@ast-grep/napi-${platform}`, modules)));
}
