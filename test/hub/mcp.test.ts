import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as second from '@modelcontextprotocol/client';
import { StdioClientTransport as SecondStdio } from '@modelcontextprotocol/client/stdio';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { beforeAll, expect, test } from 'vitest';
import { MAIN } from '../support/cli.ts';
import { TestRepository } from '../support/git.ts';
import { startSink } from '../support/http.ts';
import { kitAgent, recordsOf, SECRET, TestHub } from '../support/hub.ts';
import { callTool, mcpClient, tokenFor } from '../support/mcp.ts';
import { startModel } from '../support/model.ts';
import { cleanUp, writeFiles } from '../support/scratch.ts';

const mine = kitAgent(
  `if (event.log === 'hang') {
     await new Promise((resolve) => hub.signal.addEventListener('abort', resolve));
     (await import('node:fs')).writeFileSync(event.trace_id + '.stopped', '');
   }
   while (event.log === 'wait' && !(await import('node:fs')).existsSync('go')) await new Promise((resolve) => setTimeout(resolve, 20));
   const { entries } = await hub.call('history', { type: 'test_result' });
   return { title: event.result + ' with ' + entries.length + ' earlier' };`,
  { handles: ['test_result'], needs: ['history'] },
);
const JUNIT =
  '<testsuite><testcase name="adds"><failure message="only-in-the-payload"/></testcase></testsuite>';
const LEAK = `const key = 'ghp_${'a1B2'.repeat(9)}';`;

let hub: TestHub;
let sink: any;
let token: string;
let ada: Client;
let red: any;

const namesOf = async (client: any) => (await client.listTools()).tools.map(({ name }: any) => name);

async function overStdio() {
  const client = new Client({ name: 'test', version: '1' });
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args: [MAIN, 'mcp'], cwd: hub.dir }),
  );
  cleanUp(() => client.close());
  return client;
}

beforeAll(async () => {
  sink = await startSink();
  const repo = (text: string) => ({
    url: new TestRepository({ files: { 'a.js': text, '.env': 'A=1' } }).dir,
  });
  hub = await TestHub.start(
    {
      connections: {
        ci: { type: 'jenkins', webhookSecret: SECRET },
        out: { type: 'webhook', url: sink.url, secret: 'outgoing-secret' },
      },
      projects: { shop: { repo: repo('shop'), jenkinsJobs: 'shop/**' }, bank: { repo: repo('bank') } },
      agents: { mine: { module: './mine.mjs' }, incident: { mcp: false } },
      defaultRoutes: false,
      routes: [{ on: 'test_result', agent: 'mine', reply: 'out' }],
    },
    { 'mine.mjs': mine },
  );
  token = await tokenFor(hub, 'ada', 'developer', 'shop');
  ada = await mcpClient(`${hub.url}/mcp`, token);
  red = await hub.post('ci/junit?job=shop/api&build=7&pr=34', JUNIT);
});

test('built-in agents that no route names are listed, and get a process only once one is called', async () => {
  const hosts = () =>
    execFileSync('ps', ['-A', '-o', 'ppid=,args='], { encoding: 'utf8' })
      .split('\n')
      .filter((row) => Number.parseInt(row, 10) === hub.process?.pid && row.includes('host.js')).length;
  expect(await namesOf(ada)).toEqual(
    expect.arrayContaining(['triage', 'scaffold', 'review_code', 'generate_test', 'mine']),
  );
  expect(await namesOf(ada)).not.toContain('incident');
  expect(hosts()).toBe(1);
  const report = await callTool(ada, 'triage', {
    text: 'compiling\nerror: cannot find symbol Cart\nBUILD FAILED',
  });
  expect(JSON.stringify(report)).toContain('cannot find symbol Cart');
  expect(hosts()).toBe(2);
});

test('a request needs a token that is not revoked, and may not come from another site', async () => {
  const post = async (headers: object) => {
    const all = {
      'content-type': 'application/json',
      accept: 'application/json, text/event-stream',
      ...headers,
    };
    return fetch(`${hub.url}/mcp`, {
      method: 'POST',
      headers: all,
      body: '{"jsonrpc":"2.0","id":1,"method":"ping"}',
    });
  };
  const authorization = `Bearer ${await tokenFor(hub, 'brief', 'viewer', 'shop')}`;
  expect((await post({})).headers.get('www-authenticate')).toMatch(/^Bearer/);
  expect((await post({ authorization })).status).toBe(200);
  expect((await post({ authorization, origin: 'https://elsewhere.example' })).status).toBe(403);
  await hub.api('DELETE', '/tokens/brief');
  expect((await post({ authorization })).status).toBe(401);
});

test("the read tools keep to the token's role and projects and to the rules for paths, and each call is a trace", async () => {
  expect(await callTool(ada, 'read_file', { path: 'a.js' })).toMatchObject({ text: 'shop' });
  expect(await callTool(ada, 'read_file', { path: 'a.js', project: 'bank' })).toEqual({
    error: 'there is no project "bank"; choose from shop',
  });
  expect((await callTool(ada, 'read_file', { path: '.env' })).error).toContain('.env');
  expect((await callTool(ada, 'read_file', {})).error).toContain('wrong arguments for read_file: path');
  await expect(callTool(ada, 'write_file')).rejects.toThrow('there is no tool');

  const viewer = await mcpClient(`${hub.url}/mcp`, await tokenFor(hub, 'vic', 'viewer', 'shop'));
  expect(await namesOf(viewer)).toEqual(['find_traces', 'get_trace']);
  for (const tool of ['read_file', 'mine'])
    expect((await callTool(viewer, tool)).error).toContain('needs the role');
  await expect
    .poll(async () =>
      (await hub.api('GET', '/traces?type=action&project=shop')).traces.map(({ title }: any) => title),
    )
    .toContain('ada: call read_file {"path":"a.js"}');
});

test("review_code finds a buffer's or a diff's lines, in a trace of its user that can be replayed", async () => {
  const content = `\ufeffconst a = 1;\r\n\r\n${LEAK}\r\n`;
  const review = await callTool(ada, 'review_code', { file: 'src\\größe 1.js', content });
  expect(review.findings).toMatchObject([{ file: 'src/größe 1.js', line: 3, severity: 'error' }]);
  const trace = await hub.settled(review.trace_id);
  expect(recordsOf(trace, 'action')[0]).toMatchObject({ user: 'ada', action: 'call review_code' });
  expect(JSON.stringify(trace)).not.toContain('a1B2');
  expect(await hub.api('POST', `/traces/${review.trace_id}/replay`, {})).toMatchObject({ identical: true });

  const diff = `--- a/a.js\n+++ b/a.js\n@@ -40,1 +40,2 @@\n old\n+${LEAK}\n`;
  expect((await callTool(ada, 'review_code', { diff })).findings).toMatchObject([{ file: 'a.js', line: 41 }]);
  expect(await callTool(ada, 'review_code', { file: 'empty.js', content: '' })).toMatchObject({
    verdict: 'clean',
  });
  expect((await callTool(ada, 'review_code', { file: 'a.js' })).error).toContain('give either');
});

test('the tools that write code say that they need a model', async () => {
  expect(await callTool(ada, 'generate_code', { file: 'a.js', cursor: { line: 1 } })).toMatchObject({
    verdict: 'needs_model',
    title: 'generate_code needs a model, and this hub has none',
  });
});

test('an editor is told why it can have nothing done', async () => {
  const reasonsFor = async (who: string, query = '') => {
    const { can, cannot } = await hub.api('GET', `/abilities${query}`, undefined, who);
    expect(can).toEqual([]);
    return [...new Set(cannot.map(({ reason }: any) => reason))];
  };
  expect(await reasonsFor(token)).toEqual([
    'assist needs the tool "model", but nothing in the config provides it',
    'the project has no sandbox',
  ]);
  expect(await reasonsFor(token, '?project=bank')).toEqual(['the token does not reach the project']);
  expect(await reasonsFor(await tokenFor(hub, 'onlooker', 'viewer', 'shop'))).toEqual([
    'it needs the role developer or admin',
  ]);
});

test("a developer learns why a pull request is red, but sees no payload and no other project's trace", async () => {
  const whole = await hub.settled(red.trace_id);
  const found = await callTool(ada, 'find_traces', { query: '#34' });
  expect(found.traces).toMatchObject([
    {
      trace_id: red.trace_id,
      event: { status: 'failed' },
      reports: [{ agent: 'mine', title: 'failed with 0 earlier' }],
    },
  ]);
  expect(JSON.stringify(whole)).toContain('only-in-the-payload');
  expect(JSON.stringify([found, await callTool(ada, 'get_trace', { trace_id: red.trace_id })])).not.toContain(
    'only-in-the-payload',
  );

  const bob = await mcpClient(`${hub.url}/mcp`, await tokenFor(hub, 'bob', 'developer', 'bank'));
  expect(await callTool(bob, 'find_traces', { query: '#34', project: 'shop' })).toEqual({ traces: [] });
  for (const tool of ['get_trace', 'mine'])
    expect((await callTool(bob, tool, { trace_id: red.trace_id })).error).toContain('there is no trace');
});

test("an agent called on a trace posts nothing, and the call enters neither history nor the pull request's traces", async () => {
  for (const _ of [1, 2])
    expect(await callTool(ada, 'mine', { trace_id: red.trace_id })).toMatchObject({
      title: 'failed with 1 earlier',
    });
  expect((await callTool(ada, 'find_traces', { query: '#34' })).traces).toHaveLength(1);
  expect((await callTool(ada, 'find_traces')).traces).toMatchObject([{ trace_id: red.trace_id }]);
  expect(sink.requests).toHaveLength(1);
});

test("what one user sent from an editor reaches no agent at another's word", async () => {
  const { trace_id } = await callTool(ada, 'triage', { text: 'error: for my eyes only' });
  const colleague = await tokenFor(hub, 'cy', 'developer', 'shop');
  const cy = await mcpClient(`${hub.url}/mcp`, colleague);

  expect((await callTool(cy, 'triage', { trace_id })).error).toContain("someone else's editor");
  expect((await hub.api('POST', `/traces/${trace_id}/fix`, {}, colleague)).error).toContain('from an editor');
  expect(JSON.stringify(await callTool(ada, 'triage', { trace_id }))).toContain('for my eyes only');
});

test.each([
  ['HTTP', async () => ada],
  ['stdio', overStdio],
])('over %s, a long call reports progress, and cancelling it stops the agent', async (_, connect) => {
  const controller = new AbortController();
  const messages: string[] = [];
  const onprogress = ({ message }: any) => messages.push(message);
  const call = callTool(await connect(), 'mine', { text: 'hang' }, { signal: controller.signal, onprogress });
  await expect.poll(() => messages.length).toBeGreaterThan(1);
  controller.abort();
  await expect(call).rejects.toThrow();

  const id = messages[0]?.match(/[\da-f]{32}/)?.[0] ?? '';
  expect(recordsOf(await hub.settled(id), 'skipped')[0].reason).toContain('cancelled by');
  await expect.poll(() => existsSync(join(hub.dir, `${id}.stopped`))).toBe(true);
});

const secondOverHttp = () =>
  new second.StreamableHTTPClientTransport(new URL(`${hub.url}/mcp`), {
    requestInit: { headers: { authorization: `Bearer ${token}` } },
  });
const secondOverStdio = () =>
  new SecondStdio({ command: process.execPath, args: [MAIN, 'mcp'], cwd: hub.dir });

test.each([
  ['2025-11-25', 'HTTP', 'legacy', secondOverHttp],
  ['2026-07-28', 'HTTP', 'auto', secondOverHttp],
  ['2026-07-28', 'stdio', 'auto', secondOverStdio],
] as const)('a client calls the hub in revision %s over %s', async (revision, _, mode, transport) => {
  const client = new second.Client({ name: 'test', version: '1' }, { versionNegotiation: { mode } });
  await client.connect(transport());
  cleanUp(() => client.close());
  expect(client.getNegotiatedProtocolVersion()).toBe(revision);
  expect(await namesOf(client)).toContain('review_code');
  const answer = await client.callTool({ name: 'read_file', arguments: { path: 'a.js', project: 'shop' } });
  expect(answer.structuredContent).toMatchObject({ text: 'shop' });

  const controller = new AbortController();
  let id = '';
  const onprogress = ({ message }: any) => {
    id = message.match(/[\da-f]{32}/)[0];
    controller.abort();
  };
  const call = client.callTool(
    { name: 'mine', arguments: { text: 'hang' } },
    { signal: controller.signal, onprogress },
  );
  await expect(call).rejects.toThrow();
  expect(recordsOf(await hub.settled(id), 'skipped')[0].reason).toContain('cancelled by');
});

test('a hub that stops tells a waiting caller where the report will be, and still writes it', async () => {
  let isWorking = false;
  const call = callTool(ada, 'mine', { text: 'wait' }, { onprogress: () => (isWorking = true) });
  await expect.poll(() => isWorking).toBe(true);
  const stopped = hub.stop();
  const { error } = await call;
  expect(error).toContain('the hub is stopping');
  writeFiles(hub.dir, { go: '' });
  expect(await stopped).toBe(0);
  await hub.start();
  expect(await hub.settled(error.match(/[\da-f]{32}/)[0])).toMatchObject({ outcome: 'reported' });
});

test('an editor on stdio is told when the hub dies, and carries on once it is back', async () => {
  const editor = await overStdio();
  const read = () => callTool(editor, 'read_file', { path: 'a.js', project: 'bank' });
  expect(await callTool(editor, 'read_file', { path: 'a.js' })).toEqual({
    error: 'name a project; choose from shop, bank',
  });
  let isWorking = false;
  const cutShort = callTool(editor, 'mine', { text: 'hang' }, { onprogress: () => (isWorking = true) }).catch(
    String,
  );
  await expect.poll(() => isWorking).toBe(true);

  await hub.kill();
  expect(await cutShort).toContain('The call to');
  await expect(read()).rejects.toThrow('failed');
  await hub.start();
  expect(await read()).toMatchObject({ text: 'bank' });
});

test('with a model, generate_code gives a typed suggestion for the cursor', async () => {
  const model = await startModel('openai', () => ({
    answer: { code: 'return a + b;', explanation: 'It adds.' },
  }));
  await hub.stop();
  hub.configure({ ...hub.config, connections: { ...hub.config.connections, llm: model.connection } });
  await hub.start();
  expect((await hub.api('GET', '/abilities', undefined, token)).can).toEqual([
    'generate_code',
    'generate_test',
    'optimize_code',
  ]);
  const request = { file: 'add.js', content: 'function add(a, b) {\n\n}\n', cursor: { line: 2 } };
  const { suggestions } = await callTool(await mcpClient(`${hub.url}/mcp`, token), 'generate_code', request);
  expect(suggestions).toMatchObject([
    { type: 'inline_snippet', file: 'add.js', line: 2, content: 'return a + b;' },
  ]);
});
