import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, cpSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { provideNatsServer } from '../../bus/server/install.ts';
import { alert, alertPipeline } from '../support/alerts.ts';
import { MAIN, signalbox } from '../support/cli.ts';
import { deployed, startServer } from '../support/deploy.ts';
import { TestRepository } from '../support/git.ts';
import { kitAgent, recordsOf } from '../support/hub.ts';
import { cleanUp, freePort, scratchDir, writeFiles } from '../support/scratch.ts';

const agent = kitAgent(
  `const { tests, output } = await hub.call('run_command', {});
   return { title: output.trim() + ', ' + tests.total + ' test' };`,
  { needs: ['run_command'] },
);
const REPORT = '<testsuite><testcase classname="cart" name="adds"/></testsuite>';
const RESULT = 'installed, 1 test';

/** A hub whose project runs on the pool `far`. Its tests wait until `open` is called. */
async function scene(config = {}) {
  const gate = scratchDir();
  chmodSync(gate, 0o755);
  const repo = new TestRepository({ files: { 'report.xml': REPORT, 'deps.lock': 'installed' } });
  const sandbox = {
    runOn: 'far',
    setup: 'cp deps.lock ~',
    test: 'until [ -e /gate/open ]; do sleep 0.1; done; cat ~/deps.lock; cp report.xml $REPORTS',
    mounts: [{ dir: gate, at: '/gate' }],
  };
  const projects = { shop: { repo: { url: repo.dir }, alertLabels: { team: 'shop' }, sandbox } };
  const { hub } = await alertPipeline({ agent, config: { projects, workers: { far: {} }, ...config } });
  await hub.start();
  const machine = scratchDir();
  const issued = await hub.cli('worker', 'credentials', 'far', '--out', join(machine, 'far.json'));
  expect(issued).toMatchObject({ status: 0 });

  return {
    hub,
    machine,
    open: () => writeFiles(gate, { open: '' }),
    raise: async (name: string) =>
      (await hub.post('alerts', alert(name, { labels: { team: 'shop' } }))).trace_id,
    titleOf: async (trace: string) => recordsOf(await hub.settled(trace), 'report')[0]?.report.title,
    workers: async () => (await hub.api('GET', '/machines')).workers,
    async startWorker() {
      const child = spawn(process.execPath, [MAIN, 'worker', '--credentials', 'far.json'], {
        cwd: machine,
        detached: true,
      });
      cleanUp(() => child.kill('SIGKILL'));
      const worker = { child, printed: '' };
      child.stderr.pipe(process.stderr);
      child.stdout.on('data', (chunk) => (worker.printed += chunk));
      await expect.poll(() => worker.printed).toContain('is serving');
      return worker;
    },
  };
}

test('a worker installs and tests, takes over from one that died, and finishes its job when told to stop', async () => {
  const { hub, machine, open, raise, titleOf, workers, startWorker } = await scene();
  const check = async () =>
    (await hub.api('GET', '/checks')).checks.find(({ subject }) => subject === 'workers far');
  expect(await check()).toMatchObject({ ok: false });

  const dying = await startWorker();
  expect(await check()).toMatchObject({ ok: true, detail: '1 worker, with 0 of 1 slot in use' });
  const trace = await raise('First');
  await expect.poll(workers).toMatchObject([{ pool: 'far', busy: 1 }]);
  dying.child.kill('SIGKILL');

  const { child } = await startWorker();
  await expect.poll(workers).toMatchObject([{ busy: 1 }]);
  await expect.poll(() => existsSync(join(machine, 'worker-data/dependencies/shop'))).toBe(true);
  // As Ctrl-C does, to its whole group.
  process.kill(-Number(child.pid), 'SIGINT');
  await expect.poll(workers).toMatchObject([{ leaving: true }]);
  expect((await hub.cli('worker', 'list')).stdout).toMatch(
    /hub, leading +shop\n.*worker in far, leaving +1 of 1/,
  );
  open();
  expect(await once(child, 'exit')).toEqual([0, null]);
  expect(await titleOf(trace)).toBe(RESULT);

  expect(readdirSync(join(machine, 'worker-data/dependencies/shop')).length).toBeGreaterThan(0);
  expect(existsSync(join(hub.dir, 'data/dependencies'))).toBe(false);
}, 120_000);

test("a worker ends a dead hub's sandbox, and serves the hub again after its restart", async () => {
  const { hub, open, raise, titleOf, workers, startWorker } = await scene();
  const worker = await startWorker();
  const trace = await raise('First');
  await expect.poll(workers).toMatchObject([{ busy: 1 }]);
  await hub.kill();
  await expect.poll(() => worker.printed).toContain('shop: given up by the hub');

  open();
  await hub.start();
  expect(await titleOf(trace)).toBe(RESULT);
}, 120_000);

test('the shipped NATS accounts are enough for a hub and its workers', async () => {
  const cwd = scratchDir();
  cpSync(deployed('nats'), cwd, { recursive: true });
  const accounts = readFileSync(join(cwd, 'accounts.conf'), 'utf8');
  writeFiles(cwd, {
    'accounts.conf': accounts.replace(/# (.*builders.*)/g, (_, line) => line.replaceAll('builders', 'far')),
  });
  const passwords = ['HUB', 'AGENTS', 'ADMIN', 'BUILDERS'].map((name) => [
    `NATS_${name}_PASSWORD`,
    `secret${name}`,
  ]);
  const port = await freePort();
  const server = await startServer(
    await provideNatsServer(console.error),
    ['--config', 'server.conf', '--store_dir', cwd, '--addr', '127.0.0.1', '--port', String(port)],
    'Server is ready',
    { cwd, env: { ...Object.fromEntries(passwords), NATS_MAX_FILE: '1GB' } },
  );
  const { machine, open, raise, titleOf, startWorker } = await scene({
    nats: {
      url: `nats://127.0.0.1:${port}`,
      user: 'hub',
      password: 'secretHUB',
      agents: { user: 'agents', password: 'secretAGENTS' },
    },
    workers: { far: { login: { user: 'far', password: 'secretBUILDERS' } } },
  });
  expect(readFileSync(join(machine, 'far.json'), 'utf8')).not.toContain('secretHUB');

  await startWorker();
  open();
  expect(await titleOf(await raise('First'))).toBe(RESULT);
  expect(server.log).not.toContain('Violation');
}, 120_000);

test('a machine with no sandbox does not become a worker', async () => {
  const credentials = {
    pool: 'far',
    key: 'ab'.repeat(32),
    nats: { url: `nats://127.0.0.1:${await freePort()}` },
  };
  const cwd = scratchDir({ 'far.json': JSON.stringify(credentials) });
  expect(await signalbox(['worker', '--credentials', 'far.json'], { cwd, env: { PATH: cwd } })).toMatchObject(
    {
      status: 1,
      stderr: expect.stringContaining('install bubblewrap'),
    },
  );
});
