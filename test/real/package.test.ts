import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, readFileSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { beforeAll, describe, expect, test } from 'vitest';
import { signedWebhook, startPagerDuty } from '../../examples/adapters/pagerduty-stand-in.mjs';
import { ROOT } from '../support/cli.ts';
import { TestRepository } from '../support/git.ts';
import { cleanUp, scratchDir, writeFiles } from '../support/scratch.ts';

const INSTALL_MS = 900_000;

const run = async (cwd: string, program: string, ...args: string[]) =>
  (await promisify(execFile)(program, args, { cwd, maxBuffer: 1 << 26 })).stdout;

const agentThatSays = (title: string) => `import { defineAgent } from 'signalbox/agent';
export default defineAgent({ name: 'mine', handles: ['incident_analysis'], needs: ['clock'],
  async run(event, hub) { return { title: ${title} }; } });`;

/** The sources as they are now, with nothing built, so that the package's own scripts must build it. */
let sources: TestRepository;
beforeAll(async () => {
  sources = new TestRepository();
  const files = await run(ROOT, 'git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard');
  for (const file of files
    .split('\0')
    .filter((name) => name && name !== 'node_modules' && existsSync(ROOT + name)))
    cpSync(ROOT + file, join(sources.dir, file));
  sources.commit({});
});

async function packed(): Promise<string> {
  const [modules, into] = [join(sources.dir, 'node_modules'), scratchDir()];
  symlinkSync(`${ROOT}node_modules`, modules);
  const name = (await run(sources.dir, 'npm', 'pack', '--silent', '--pack-destination', into)).trim();
  rmSync(modules);
  expect(statSync(join(sources.dir, 'dist/cli/main.js')).mode & 0o111).toBe(0o111);
  return join(into, name);
}

describe.each([
  ['npm pack', packed],
  ['a git URL', async () => `git+file://${sources.dir}`],
])('installed from %s', (_, specOf) => {
  let dir: string;
  const command = () => join(dir, 'node_modules/.bin/signalbox');
  const inPackage = (path: string) => join(dir, 'node_modules/signalbox', path);

  beforeAll(async () => {
    dir = scratchDir({ 'package.json': '{ "type": "module" }' });
    await run(dir, 'npm', 'install', '--prefer-offline', '--no-audit', '--no-fund', await specOf());
  }, INSTALL_MS);

  test('the demo runs', { timeout: 180_000 }, async () => {
    const { replies } = JSON.parse(await run(dir, command(), 'demo', '--once', '--json'));
    expect(replies.map(({ agent }: any) => agent)).toEqual(
      expect.arrayContaining(['scaffold', 'triage', 'incident']),
    );
    expect(replies[1].proof).toMatchObject({ verdict: 'proved' });
  });

  async function serve(config: object) {
    writeFiles(dir, { 'signalbox.yaml': JSON.stringify({ listen: '127.0.0.1:0', ...config }) });
    const hub = spawn(command(), ['serve'], { cwd: dir, stdio: ['ignore', 'pipe', 'ignore'] });
    cleanUp(() => hub.kill() && once(hub, 'exit'));
    let output = '';
    hub.stdout.on('data', (chunk) => (output += chunk));
    await expect.poll(() => output).toContain('ready at');
    return output.match(/ready at (\S+)/)?.[1] ?? '';
  }

  test("the examples' tests pass when copied out of it", async () => {
    cpSync(inPackage('examples'), join(dir, 'mine'), { recursive: true });
    expect(await run(join(dir, 'mine'), process.execPath, '--test', '--test-reporter=tap')).toMatch(
      /^# pass 3$/m,
    );
  });

  test("the example adapter answers PagerDuty's incident with a note", async () => {
    const pagerDuty = await startPagerDuty();
    cleanUp(pagerDuty.close);
    cpSync(inPackage('examples/adapters/pagerduty.mjs'), join(dir, 'pagerduty.mjs'));
    const url = await serve({
      connections: { pager: { module: './pagerduty.mjs', ...pagerDuty.settings, webhookSecret: 'secret' } },
      projects: { shop: { pagerdutyServices: 'PSHOP01', incidentsTo: 'pager' } },
    });

    const webhook = signedWebhook('incident.triggered', 'secret');
    expect((await fetch(`${url}/hooks/pager`, { method: 'POST', ...webhook })).status).toBe(202);

    await expect
      .poll(() => pagerDuty.notes)
      .toMatchObject([{ content: expect.stringContaining('Signalbox incident') }]);
  });

  test('the console is served', async () => {
    const url = await serve({});
    const files = [...(await (await fetch(url)).text()).matchAll(/"(\/assets\/.+?)"/g)].map(
      ([, path]) => url + path,
    );
    expect(
      await Promise.all(files.map(async (file) => (await fetch(file, { method: 'HEAD' })).status)),
    ).toEqual([200, 200, 200]);
  });

  test('both kits have their types', async () => {
    const check = (file: string) =>
      run(
        dir,
        `${ROOT}node_modules/.bin/tsc`,
        '--noEmit',
        '--strict',
        '--skipLibCheck',
        '--module',
        'nodenext',
        file,
      );
    writeFiles(dir, {
      'right.ts': agentThatSays("event.title + (await hub.call('clock', {})).now"),
      'adapter.ts': `import { defineAdapter, z } from 'signalbox/adapter';
export default defineAdapter({ settings: z.strictObject({ size: z.int() }),
  projects: { settings: { team: z.string().default('') }, claim: ({ team }) => ({ names: [team], score: () => 0 }) },
  connect({ size }, { log }) { log.info(size.toFixed()); return {}; } });`,
      'wrong.ts': agentThatSays("(await hub.call('clock', {})).tomorrow"),
    });
    expect([await check('right.ts'), await check('adapter.ts')]).toEqual(['', '']);
    await expect(check('wrong.ts')).rejects.toMatchObject({
      stdout: expect.stringContaining("'tomorrow' does not exist"),
    });
  });

  test('it carries what users need, and no tests', () => {
    for (const path of [
      'schemas/json',
      'examples/alert.json',
      'deploy/vault/policy.hcl',
      'docs/access.md',
      'LICENSE',
    ])
      expect(existsSync(inPackage(path)), path).toBe(true);
    expect(readFileSync(inPackage('dist/console/licenses.md'), 'utf8')).toContain('react');
    expect(existsSync(inPackage('test'))).toBe(false);
  });
});
