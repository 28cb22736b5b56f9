import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { alert, alertPipeline } from '../support/alerts.ts';
import { ROOT } from '../support/cli.ts';
import { kitAgent, recordsOf, type TestHub } from '../support/hub.ts';
import { mcpClient, mcpServer, tokenFor } from '../support/mcp.ts';
import { cleanUp, freePort, scratchDir, writeFiles } from '../support/scratch.ts';

const FILESYSTEM = `${ROOT}node_modules/@modelcontextprotocol/server-filesystem/dist/index.js`;

/** Makes the call that the file named in the alert holds, as that file is at each attempt. */
const agent = kitAgent(
  `const [tool, args] = JSON.parse((await import('node:fs')).readFileSync(event.labels.alertname, 'utf8'));
   try { return { title: (await hub.call(tool, args)).text }; }
   catch (error) { if (error.name !== 'Refused') throw error; return { title: 'Refused: ' + error.message }; }`,
  {
    needs: [
      'files.read_text_file',
      'files.write_file',
      'files.list_directory',
      'files.move_file',
      'slow.append',
      'wiki.search',
    ],
  },
);
/** Its write takes effect at once, and is answered only when the test says so. */
const SLOW = mcpServer(`[{ name: 'append', async run() {
  fs.appendFileSync('appended', 'x');
  while (!fs.existsSync('answer')) await new Promise((resolve) => setTimeout(resolve, 20));
  return 'appended';
} }]`);

const WIKI = mcpServer(`[{ name: 'search', run: ({ text }) => 'found ' + text }]`);

let hub: TestHub;
let wikiPort: number;
let dir: string;
let developer: string;
let count = 0;

async function run(tool: string, args: object, team = 'shop') {
  const name = `call${++count}`;
  writeFiles(hub.dir, { [name]: JSON.stringify([tool, args]) });
  return { name, ...(await hub.send('alerts', alert(name, { labels: { team } }))) };
}
const write = (file: string, content = 'new') => run('files.write_file', { path: join(dir, file), content });
const titleOf = (trace: any) => recordsOf(trace, 'report')[0]?.report.title;
const requestOf = async ({ trace_id }: any) =>
  (await hub.api('GET', '/approvals', undefined, developer)).approvals.find(
    (each: any) => each.trace_id === trace_id,
  );

async function decide(trace: any, verb: string, note?: string) {
  const { id } = await requestOf(trace);
  expect(await hub.api('POST', `/approvals/${id}/${verb}`, { note }, developer)).toMatchObject({ id });
}

beforeAll(async () => {
  dir = scratchDir({ 'notes.txt': 'Mind the gap' });
  wikiPort = await freePort();
  const mounts = {
    wiki: {
      url: `http://127.0.0.1:${wikiPort}/mcp`,
      headers: { 'x-key': 'their-key' },
      allow: 'search',
      readOnly: 'search',
      projects: '*',
    },
    files: {
      command: [process.execPath, FILESYSTEM, dir],
      allow: ['read_text_file', 'write_file', 'list_directory'],
      readOnly: 'read_text_file',
      projects: 'shop',
    },
    slow: { command: [process.execPath, 'slow.mjs'], allow: 'append', projects: '*' },
  };
  const projects = { shop: { alertLabels: { team: 'shop' } }, bank: { alertLabels: { team: 'bank' } } };
  ({ hub } = await alertPipeline({ agent, config: { mounts, projects } }));
  writeFiles(hub.dir, { 'slow.mjs': SLOW, 'wiki.mjs': WIKI });
  await hub.start();
  developer = await tokenFor(hub, 'ada', 'developer', 'shop');
});

test('a read-only tool is called at once, recorded, and replayed without its server', async () => {
  const trace = await run('files.read_text_file', { path: join(dir, 'notes.txt') });
  expect(titleOf(trace)).toBe('Mind the gap');
  writeFiles(dir, { 'notes.txt': 'Changed' });
  expect(await hub.api('POST', `/traces/${trace.trace_id}/replay`, {})).toMatchObject({ identical: true });
  expect(titleOf(await run('files.read_text_file', { path: join(dir, 'none') }))).toMatch(/^Refused: ENOENT/);
});

test('a mount over HTTP is reached with its headers, though it starts late and restarts', async () => {
  for (const text of ['first', 'second']) {
    const wiki = spawn(process.execPath, ['wiki.mjs'], { cwd: hub.dir, env: { PORT: String(wikiPort) } });
    cleanUp(() => wiki.kill());
    await expect.poll(async () => (await fetch(`http://127.0.0.1:${wikiPort}`)).status).toBe(401);
    expect(titleOf(await run('wiki.search', { text }))).toBe(`found ${text}`);
    wiki.kill();
    await once(wiki, 'exit');
  }
});

test('what could never be done is refused without asking anyone', async () => {
  const args = { path: join(dir, 'never.txt'), content: '' };
  expect(titleOf(await run('files.move_file', {}))).toContain('files.move_file was not granted');
  expect(titleOf(await run('files.write_file', args, 'bank'))).toContain('is not open to bank');
  expect(titleOf(await run('files.read_text_file', args, 'nobody'))).toContain(
    'is not open to events of no project',
  );
  expect(titleOf(await run('files.write_file', { path: 7 }))).toContain(
    'wrong arguments for files.write_file',
  );
});

test("the server's own word that a tool only reads spares it no approval", async () => {
  expect(await run('files.list_directory', { path: dir })).toMatchObject({ outcome: 'waiting' });
});

test('a write waits through a kill for a developer of its project, and is then made once', async () => {
  const trace = await write('approved.txt');
  const request = await requestOf(trace);
  expect(request).toMatchObject({
    tool: 'files.write_file',
    arguments: { path: join(dir, 'approved.txt'), content: 'new' },
  });
  await hub.kill();
  await hub.start();

  const approveAs = async (token: string) =>
    (await hub.api('POST', `/approvals/${request.id}/approve`, {}, token)).status;
  expect(await approveAs(await tokenFor(hub, 'vic', 'viewer', 'shop'))).toBe(403);
  expect(await approveAs(await tokenFor(hub, 'aud', 'auditor', '*'))).toBe(403);
  expect(await approveAs(await tokenFor(hub, 'bob', 'developer', 'bank'))).toBe(404);
  const { tools } = await (await mcpClient(`${hub.url}/mcp`, hub.token)).listTools();
  expect(tools.map(({ name }) => name).join()).not.toMatch(/approv|reject|files\./);
  expect(existsSync(join(dir, 'approved.txt'))).toBe(false);

  await decide(trace, 'approve');
  const done = await hub.settled(trace.trace_id);
  expect(readFileSync(join(dir, 'approved.txt'), 'utf8')).toBe('new');
  expect(recordsOf(done, 'approval')).toMatchObject([{ decision: 'approved', user: 'ada' }]);
  expect(recordsOf(done, 'intent')).toHaveLength(1);
  expect(await approveAs(developer)).toBe(404);
  const told = async (token: string) =>
    (await hub.api('POST', `/approvals/${request.id}/reject`, {}, token)).error;
  expect(await told(developer)).toContain('already approved by ada');
  expect(await told(await tokenFor(hub, 'ben', 'developer', 'bank'))).not.toContain('ada');

  writeFiles(dir, { 'approved.txt': 'edited since' });
  expect(await hub.api('POST', `/traces/${trace.trace_id}/replay`, {})).toMatchObject({ identical: true });
  expect(readFileSync(join(dir, 'approved.txt'), 'utf8')).toBe('edited since');
});

test('an approval covers only the arguments that were shown, and a rejection reaches the agent', async () => {
  const trace = await write('bound.txt', 'shown');
  const swapped = { path: join(dir, 'bound.txt'), content: 'swapped' };
  writeFiles(hub.dir, { [trace.name]: JSON.stringify(['files.write_file', swapped]) });
  await decide(trace, 'approve');
  expect(await hub.settled(trace.trace_id)).toMatchObject({ outcome: 'waiting' });
  expect(await requestOf(trace)).toMatchObject({ arguments: swapped });

  await decide(trace, 'reject', 'not that');
  expect(titleOf(await hub.settled(trace.trace_id))).toContain('ada rejected it: not that');
  expect(existsSync(swapped.path)).toBe(false);
});

test('a write that a crash cut short goes back to a person', async () => {
  const appended = () =>
    existsSync(join(hub.dir, 'appended')) && readFileSync(join(hub.dir, 'appended'), 'utf8');
  const trace = await run('slow.append', {});
  await decide(trace, 'approve');
  await expect.poll(appended).toBe('x');
  await hub.kill();
  writeFiles(hub.dir, { answer: '' });
  await hub.start();

  expect(await hub.settled(trace.trace_id)).toMatchObject({ outcome: 'waiting' });
  expect((await requestOf(trace)).reason).toContain('its outcome is unknown');
  expect(appended()).toBe('x');
  await decide(trace, 'approve');
  expect(titleOf(await hub.settled(trace.trace_id))).toBe('appended');
  expect(appended()).toBe('xx');
});

test('a request that nobody decides expires', async () => {
  await hub.stop();
  hub.configure({ ...hub.config, approvalsExpireAfter: '100ms' });
  await hub.start();
  const { trace_id } = await write('expired.txt');
  await expect
    .poll(async () => titleOf(await hub.api('GET', `/traces/${trace_id}`)))
    .toContain('nobody approved it in time');
  expect(existsSync(join(dir, 'expired.txt'))).toBe(false);
});
