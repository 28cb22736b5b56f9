import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { chmodSync, readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { expect, test, vi } from 'vitest';
import { runConfined } from '../../workspace/sandbox/bubblewrap.ts';
import { checkSandboxes } from '../../workspace/sandbox/check.ts';
import { brokenShop, changeToolsOn, NODE_SANDBOX, RIGHT, WRONG } from '../support/changes.ts';
import { signalbox } from '../support/cli.ts';
import { cleanUp, scratchDir, writeFiles } from '../support/scratch.ts';

function sandbox(settings = {}, repo = brokenShop()) {
  const tools = changeToolsOn(repo, { settings: { sandbox: { ...NODE_SANDBOX, ...settings } } });
  return { ...tools, run: (command: string) => tools.call('run_command', { command }) };
}

test('the tests run on the commit with the patch, and nothing is kept', async () => {
  const repo = brokenShop();
  repo.commit({ files: { '.gitattributes': 'test export-ignore\n' } });
  const { call, run } = sandbox({}, repo);
  const { patch } = await call('write_file', { path: 'src/total.js', replaces: WRONG, content: RIGHT });

  expect(await call('run_command', { patch })).toMatchObject({ exit_code: 0 });
  expect(await run('rm -r src test')).toMatchObject({ exit_code: 0 });
  expect(await call('run_command')).toMatchObject({
    exit_code: 1,
    output: expect.stringContaining('2000 == 1800'),
  });
});

test('a script may write to /dev/stderr, and leave a process behind', async () => {
  expect(await sandbox().run('sleep 600 & echo said >/dev/stderr; exit 3')).toEqual({
    exit_code: 3,
    output: 'said\n',
  });
});

test("a command cannot reach a server on the hub's machine", async () => {
  let requests = 0;
  const server = createServer((_, response) => response.end(`${++requests}`)).listen(0, '127.0.0.1');
  await once(server, 'listening');
  cleanUp(() => server.close());
  const url = `http://127.0.0.1:${(server.address() as any).port}`;

  const { output } = await sandbox().run(
    `node -e "fetch('${url}').catch((error) => console.log(error.cause.code))"`,
  );
  expect([output, requests]).toEqual(['ECONNREFUSED\n', 0]);
  expect(await (await fetch(url)).text()).toBe('1');
});

test("a command sees neither the hub's environment and files, nor the repository's denied ones", async () => {
  vi.stubEnv('HUB_SECRET', 'marker-environment');
  cleanUp(vi.unstubAllEnvs);
  const repo = brokenShop();
  repo.commit({ files: { '.env': 'marker-repository' } });
  const { run, config } = sandbox({}, repo);
  writeFiles(config.dir, { 'signalbox.yaml': 'marker-config', 'keys/master.key': 'marker-key' });
  chmodSync(config.dir, 0o755);

  const { output } = await run(
    `env; cat .env ${config.dir}/signalbox.yaml ${config.keys.dir}/master.key; ls -A`,
  );
  expect(output).not.toContain('marker-');
  expect(output).toMatch(/README.md\nsrc\ntest\n$/);
});

test("dependencies are mounted read-only, and the hub's own folders never", async () => {
  const dir = scratchDir({ 'tax/index.js': 'exports.rate = 19;' });
  chmodSync(dir, 0o777);
  const { run, project, config } = sandbox({ mounts: [...NODE_SANDBOX.mounts, { dir, at: 'node_modules' }] });
  const { output } = await run(`node -p "require('tax').rate"; touch node_modules/new`);
  expect(output).toMatch(/^19\n.*Read-only file system/);
  expect(await checkSandboxes(config)).toMatchObject([{ ok: true }]);

  for (const own of [config.dir, join(config.dataDir, 'repositories')]) {
    project.sandbox.mounts = [{ dir: own }];
    await expect(run('true')).rejects.toThrow("would show the hub's");
  }
  project.sandbox.mounts = [{ dir: join(dir, 'missing') }];
  expect(await checkSandboxes(config)).toMatchObject([
    { ok: false, detail: expect.stringContaining('missing') },
  ]);
});

test('the time limit holds', async () => {
  expect(await sandbox({ timeout: '3s' }).run('sleep 600 & sleep 600')).toMatchObject({
    exit_code: null,
    stopped: 'time',
  });
});

test('the output limit holds, and the beginning and the end are kept', async () => {
  const { run } = sandbox();
  const { output } = await run('seq 100000');
  expect(output).toMatch(/^1\n2\n.*\n\[…\]\n.*\n100000\n$/s);
  expect(output.length).toBeLessThan(66_000);
  expect(await run('yes')).toMatchObject({ stopped: 'output' });
});

test('the memory limit holds for one process, and for several together', async () => {
  const { run } = sandbox({ memoryMb: 300 });
  const holding = (megabytes: number) =>
    `node -e "globalThis.kept = Buffer.alloc(${megabytes}e6, 1); setTimeout(() => {}, 40000)"`;

  expect((await run(holding(400))).output).toContain('allocation failed');
  expect(await run(`${`${holding(100)} & `.repeat(4)}wait`)).toMatchObject({ stopped: 'memory' });
});

test('the limits on processes and disk space hold', async () => {
  const { run } = sandbox({ processes: 16, diskMb: 2 });
  expect((await run('for each in $(seq 30); do sleep 5 & done')).output).toMatch(/fork/i);
  expect((await run('head -c 3000000 /dev/zero >large')).output).toContain('No space left');
});

test('the demo ends with a verified revert that waits for the visitor', async () => {
  const { status, json } = await signalbox(['demo', '--once', '--json'], { cwd: scratchDir() });
  expect(status).toBe(0);
  expect(json.fix.approval).toMatchObject({
    tool: 'propose_change',
    arguments: { base: 'main', patch: expect.stringContaining('+  const discount = Math.round(') },
  });
}, 120_000);

test('a sandbox that is cancelled as it starts leaves no process, and no error that nobody catches', async () => {
  const { config, project } = sandbox();
  const command = `sleep 600 # ${randomUUID()}`;
  const archive = execFileSync('tar', ['--create', '--files-from', '/dev/null']);
  const left = () =>
    readdirSync('/proc').filter((pid) => {
      try {
        return readFileSync(`/proc/${pid}/cmdline`, 'utf8').includes(command);
      } catch {
        return false;
      }
    });

  for (let ms = 0; ms < 40; ms++) {
    const inputs = { checkout: [archive], dependencies: Readable.from([archive]) };
    await expect(
      runConfined({ config, settings: project.sandbox, command, ...inputs, signal: AbortSignal.timeout(ms) }),
    ).rejects.toThrow('aborted');
  }
  await expect.poll(left).toEqual([]);
});

test('of a fork, only the allowed commit is run, and what its target has', async () => {
  const repo = brokenShop();
  const target = repo.commits.at(-1);
  const later = repo.pullRequest(7, ...['a', 'b', 'c'].map((name) => ({ files: { [name]: name } })));
  const [allowed, earlier] = [repo.git('rev-parse', `${later}^`), `${later}~2`];
  const event = {
    from_fork: true,
    refs: { commit: allowed, pull_request: { number: 7, base_commit: target } },
  };
  const { call } = changeToolsOn(repo, { settings: { sandbox: NODE_SANDBOX }, event });
  const runAt = (rev?: string) => call('run_command', { rev, command: 'true' });

  for (const rev of [undefined, allowed, target, repo.commits[0]])
    expect(await runAt(rev)).toMatchObject({ exit_code: 0 });
  for (const rev of [earlier, later])
    await expect(runAt(rev)).rejects.toThrow("neither the fork's allowed commit");
});

test.for(['checkout', 'dependencies'])(
  'an archive of the %s that breaks off gives no result',
  async (input) => {
    const { config, project } = sandbox();
    const dir = scratchDir();
    writeFiles(dir, { 'tmp/first': '1', 'tmp/second': '2' });
    const whole = execFileSync('tar', ['--create', 'tmp/first', 'tmp/second'], { cwd: dir });
    async function* upToTheSecondFile() {
      yield whole.subarray(0, 1024);
      throw new Error('git was killed');
    }
    const inputs = { checkout: [whole], [input]: upToTheSecondFile() };

    await expect(
      runConfined({ config, settings: project.sandbox, command: 'true', ...inputs }),
    ).rejects.toThrow('git was killed');
  },
);
