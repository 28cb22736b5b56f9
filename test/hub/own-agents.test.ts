import { spawn } from 'node:child_process';
import { existsSync, readFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { alert } from '../support/alerts.ts';
import { ROOT, signalbox } from '../support/cli.ts';
import { TestRepository } from '../support/git.ts';
import { recordsOf, SECRET, TestHub } from '../support/hub.ts';
import { callTool, mcpClient, mcpServer } from '../support/mcp.ts';
import { cleanUp, freePort, writeFiles } from '../support/scratch.ts';

/** Hands its pass to the test, and waits until the test is done with it. */
const HOLD = `async ({ event }, meta) => {
  fs.writeFileSync(event.trace_id + '.new', JSON.stringify(meta['signalbox/broker']));
  fs.renameSync(event.trace_id + '.new', event.trace_id + '.pass');
  while (!fs.existsSync(event.trace_id + '.go')) await new Promise((resolve) => setTimeout(resolve, 20));
  if (fs.readFileSync(event.trace_id + '.go', 'utf8') === 'crash') { fs.rmSync(event.trace_id + '.go'); process.exit(1); }
  return { structuredContent: { title: 'held', verdict: 'done' } };
}`;
const files = {
  'plain.mjs': mcpServer(
    `[{ name: 'only', run: ({ event }) => 'Seen ' + event.title + '\\r\\n\\r\\n' + JSON.stringify(process.env) }]`,
  ),
  'holder.mjs': mcpServer(`[{ name: 'other', run: () => 'wrong tool' }, { name: 'hold', run: ${HOLD} }]`),
  'needy.mjs': mcpServer(
    `[{ name: 'x', _meta: { 'signalbox/needs': ['model'], 'signalbox/constraints': { requires: ['model'] } } }]`,
  ),
};

let hub: TestHub;
let shop: TestRepository;
let bank: TestRepository;
let port: number;

const alertFor = (service: string, name: string, team = 'shop') => alert(name, { labels: { service, team } });
const reportOf = (trace: any) => recordsOf(trace, 'report')[0]?.report;

async function passOf(trace: string) {
  await expect.poll(() => existsSync(join(hub.dir, `${trace}.pass`))).toBe(true);
  return JSON.parse(readFileSync(join(hub.dir, `${trace}.pass`), 'utf8'));
}

function startWebAgent() {
  const child = spawn(process.execPath, ['plain.mjs'], { cwd: hub.dir, env: { PORT: String(port) } });
  cleanUp(() => child.kill('SIGKILL'));
  return child;
}

beforeAll(async () => {
  shop = new TestRepository({
    files: { 'runbooks/Slow.md': 'Add a replica.', 'a.txt': 'shop' },
    message: 'Open the shop',
  });
  bank = new TestRepository({ files: { 'a.txt': 'bank', 'vault.txt': 'gold' } });
  port = await freePort();
  const agents = {
    plain: { command: [process.execPath, 'plain.mjs'], env: { OWN: 1 } },
    web: { url: `http://127.0.0.1:${port}/mcp`, headers: { 'x-key': 'their-key' } },
    holder: { command: [process.execPath, 'holder.mjs'], grant: ['read_file', 'clock'] },
    needy: { command: [process.execPath, 'needy.mjs'] },
    missing: { command: ['./no-such-program'] },
    sdk: { command: [process.execPath, `${ROOT}examples/agents/on-the-sdk.mjs`] },
    kit: { module: `${ROOT}examples/agents/on-the-kit.mjs` },
  };
  const routes = Object.keys(agents).map((agent) => ({
    on: 'incident_analysis',
    agent,
    when: { service: agent },
    reply: [],
    limits: false,
    ...(agent === 'holder' && { tool: 'hold' }),
  }));
  const projects = {
    shop: { repo: { url: shop.dir }, alertLabels: { team: 'shop' } },
    bank: { repo: { url: bank.dir }, alertLabels: { team: 'bank' } },
  };
  const connections = { alerts: { type: 'prometheus', webhookSecret: SECRET } };
  hub = await TestHub.start({ connections, projects, agents, routes, defaultRoutes: false }, files, {
    HUB_ONLY: 'x',
  });
});

test('a server with one tool and no _meta is an agent, its text a report, and its environment its own', async () => {
  const report = reportOf(await hub.send('alerts', alertFor('plain', 'Slow')));
  expect(report.title).toMatch(/^Seen .*Slow/);
  expect(JSON.parse(report.summary)).toMatchObject({ OWN: '1' });
  expect(report.summary).not.toContain('HUB_ONLY');
});

test('events wait for a server over HTTP that is not there yet, or has died', async () => {
  const early = await hub.post('alerts', alertFor('web', 'Early'));
  const server = startWebAgent();
  const trace = await hub.settled(early.trace_id);
  expect(reportOf(trace).title).toContain('Early');
  expect(recordsOf(trace, 'failure')).toEqual([]);

  server.kill('SIGKILL');
  const late = await hub.post('alerts', alertFor('web', 'Late'));
  const replicas = async () =>
    (await hub.api('GET', '/routes')).agents.find(({ name }: any) => name === 'web').replicas;
  await expect.poll(replicas).toBe(0);
  startWebAgent();
  expect(reportOf(await hub.settled(late.trace_id)).title).toContain('Late');
});

test('the log says why an agent is refused or cannot start', async () => {
  expect(hub.output).toMatch(/needy.*it requires model, but nothing in the config provides it/);
  expect(hub.output).toMatch(/no-such-program.*ENOENT/);
});

test("a run's token reaches only its granted tools, its own project and its own run", async () => {
  const [first, second] = await Promise.all(
    ['shop', 'bank'].map(
      async (team) => (await hub.post('alerts', alertFor('holder', 'Fence', team))).trace_id,
    ),
  );
  const [pass, other] = await Promise.all([passOf(first), passOf(second)]);
  const broker = await mcpClient(pass.url, pass.token);
  expect((await broker.listTools()).tools.map(({ name }) => name)).toEqual(['read_file', 'clock']);
  expect(await callTool(broker, 'read_file', { path: 'a.txt' })).toMatchObject({ text: 'shop' });
  expect((await callTool(broker, 'git_log')).error).toContain('git_log was not granted');
  for (const args of [
    { path: 'vault.txt' },
    { path: 'vault.txt', project: 'bank' },
    { path: 'vault.txt', rev: bank.commits[0] },
    { path: `${bank.dir}/vault.txt` },
  ])
    expect(await callTool(broker, 'read_file', args)).toEqual({ error: expect.any(String) });
  expect(await hub.api('POST', '/approvals/any/approve', {}, pass.token)).toMatchObject({ status: 401 });
  await expect(mcpClient(`${hub.url}/mcp`, pass.token)).rejects.toThrow('unknown');

  writeFiles(hub.dir, { [`${second}.go`]: '' });
  expect(recordsOf(await hub.settled(second), 'call')).toEqual([]);
  await expect(mcpClient(pass.url, other.token)).rejects.toThrow('its run is over');
  writeFiles(hub.dir, { [`${first}.go`]: '' });
  expect(reportOf(await hub.settled(first))).toMatchObject({ title: 'held', verdict: 'done' });
});

test('a server that crashes is started again, and its run resumes on the recorded answers with a new token', async () => {
  const { trace_id } = await hub.post('alerts', alertFor('holder', 'Crash'));
  const before = await passOf(trace_id);
  const time = await callTool(await mcpClient(before.url, before.token), 'clock');
  // The server must not see the file while it is still empty, or it would answer.
  writeFiles(hub.dir, { 'crash.new': 'crash' });
  renameSync(join(hub.dir, 'crash.new'), join(hub.dir, `${trace_id}.go`));

  await expect.poll(async () => (await passOf(trace_id)).token).not.toBe(before.token);
  const after = await passOf(trace_id);
  expect(await callTool(await mcpClient(after.url, after.token), 'clock')).toEqual(time);
  writeFiles(hub.dir, { [`${trace_id}.go`]: '' });
  expect(recordsOf(await hub.settled(trace_id), 'call')).toHaveLength(1);
});

test.each([
  [
    'sdk',
    { title: 'From runbooks/Slow.md', summary: 'Add a replica.' },
    ['--', process.execPath, 'examples/agents/on-the-sdk.mjs'],
  ],
  ['kit', { evidence: [{ items: ['Open the shop (Ada)'] }] }, ['--module', 'examples/agents/on-the-kit.mjs']],
])(
  'the example on the %s is recorded and replayed, and can be tried with no hub',
  async (agent, expected, source) => {
    const trace = await hub.send('alerts', alertFor(agent, 'Slow'));
    expect(reportOf(trace)).toMatchObject(expected);
    expect(recordsOf(trace, 'call')).toHaveLength(1);
    expect(await hub.api('POST', `/traces/${trace.trace_id}/replay`, {})).toMatchObject({ identical: true });

    writeFiles(hub.dir, { 'saved.json': JSON.stringify(alert('Slow')) });
    const saved = join(hub.dir, 'saved.json');
    const tried = await signalbox([
      'agent',
      'try',
      'prometheus',
      saved,
      '--json',
      '--repo',
      shop.dir,
      ...source,
    ]);
    expect(tried.json?.report, tried.stderr).toMatchObject(expected);
  },
);
