import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { scratchDir, writeFiles } from '../../test/support/scratch.ts';
import { isDebian, machineMirror } from './debian.ts';
import { provideNatsServer } from './install.ts';

function script(dir: string, name: string, body: string): string {
  writeFiles(dir, { [name]: `#!/bin/sh\n${body}\n` });
  chmodSync(join(dir, name), 0o755);
  return join(dir, name);
}

const working = async (scratch: string) => script(scratch, 'new', 'echo nats-server: v2.15.1');
const forAnotherLibc = async (scratch: string) => script(scratch, 'new', 'exit 1');
const unreachable = () => Promise.reject(new Error('the mirror is away'));

let cache: string;
beforeEach(() => {
  const home = scratchDir();
  cache = join(home, 'signalbox');
  vi.stubEnv('XDG_CACHE_HOME', home);
});
afterEach(() => vi.unstubAllEnvs());

async function provide(...sources: ((scratch: string) => Promise<string>)[]) {
  vi.stubEnv('PATH', scratchDir());
  return provideNatsServer(() => {}, sources);
}

test('a source that fails, or whose program does not run, gives way to the next, and that is needed once', async () => {
  const program = await provide(unreachable, forAnotherLibc, working);

  expect(readFileSync(program, 'utf8')).toContain('v2.15.1');
  expect(await provide(unreachable)).toBe(program);
});

test('with no source left, it gives each reason and what to do', async () => {
  await expect(provide(unreachable, forAnotherLibc)).rejects.toThrow(/is away.*does not run.*on the PATH/s);
});

test('an earlier installation serves while no newer one can be had, and is never replaced', async () => {
  const earlier = script(cache, 'nats-server', 'echo nats-server: v2.10.27');

  expect(await provide(unreachable)).toBe(earlier);
  expect(await provide(working)).not.toBe(earlier);
  expect(readFileSync(earlier, 'utf8')).toContain('v2.10.27');
});

test('Ubuntu and macOS are not Debian', () => {
  const dir = scratchDir({
    debian: 'NAME="Debian GNU/Linux"\nID=debian\n',
    ubuntu: 'ID=ubuntu\nID_LIKE=debian\n',
  });

  expect(['debian', 'ubuntu', 'macos'].filter((name) => isDebian(join(dir, name)))).toEqual(['debian']);
});

const VENDORS =
  'deb https://docker.example/linux/debian bookworm stable\ndeb https://jenkins.example/debian binary/\n';

// apt only reads these lists, and contacts none of them.
test.runIf(existsSync('/usr/bin/apt-get')).each([
  [`${VENDORS}deb https://mirror.example/main bookworm-updates main\n`, 'https://mirror.example/main/'],
  [VENDORS, 'https://deb.debian.org/debian'],
])("a vendor's apt source is not taken for Debian's mirror", async (sources, mirror) => {
  const dir = scratchDir({ sources });
  const config = `Dir::Etc::SourceList "${dir}/sources"; Dir::Etc::SourceParts "-"; Dir::State::Lists "${dir}"; Dir::Cache "${dir}"; Dir::State::Status "/dev/null";`;
  writeFiles(dir, { config });
  vi.stubEnv('APT_CONFIG', join(dir, 'config'));

  expect(await machineMirror()).toBe(mirror);
});
