/** Many connected editors, each with a token and a connection of its own, calling at a steady rate in all. */
import { execFileSync } from 'node:child_process';
import { Agent, type IncomingMessage, request } from 'node:http';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { z } from 'zod';
import { hubFolder, percentile, startHub } from './programs.ts';

const { values } = parseArgs({
  options: {
    clients: { type: 'string', default: '2500' },
    rate: { type: 'string', default: '100' },
    seconds: { type: 'string', default: '30' },
  },
});
const Count = z.coerce.number().int().positive();
const { clients, rate, seconds } = z
  .object({ clients: Count.max(10_000), rate: Count.max(1000), seconds: Count.max(300) })
  .parse(values);
const WARM_UP_SECONDS = 5;
const TIMEOUT_MS = 30_000;

const SOURCE = Array.from(
  { length: 50 },
  (_, n) => `export function price${n}(cart) {\n  return cart.total * ${n};\n}\n\n`,
).join('');
const BUFFER = `${SOURCE}debugger;\n`;

/** An answer counts only if it is the right one. */
const CALLS = [
  {
    name: 'read_file',
    arguments: { path: 'cart.js' },
    targetMs: 30,
    answer: z.object({ text: z.string().includes('price49') }),
  },
  {
    name: 'review_code',
    arguments: { file: 'cart.js', content: BUFFER },
    targetMs: 55,
    answer: z.object({ findings: z.tuple([z.object({ line: z.literal(201) })]) }),
  },
].map((call) => ({ ...call, times: [] as number[], errors: 0 }));

const dir = hubFolder(
  { logLevel: 'warn', projects: { shop: { repo: { url: '.' } } } },
  { 'cart.js': SOURCE },
);
const identity = ['-c', 'user.name=Bench', '-c', 'user.email=bench@example.com'];
for (const args of [['init'], ['add', 'cart.js'], [...identity, 'commit', '-m', 'Add the cart']])
  execFileSync('git', args, { cwd: dir, stdio: 'ignore' });
const hub = await startHub(dir);

async function connect(name: string) {
  const { token } = await hub.api.call<{ token: string }>('POST', '/tokens', {
    name,
    role: 'developer',
    projects: 'shop',
  });
  const agent = new Agent({ keepAlive: true, maxSockets: 1 });
  const headers = {
    authorization: `Bearer ${token}`,
    accept: 'application/json, text/event-stream',
    'content-type': 'application/json',
  };
  let id = 0;
  async function send(method: string, params: object) {
    const response = await new Promise<IncomingMessage>((resolve, reject) =>
      request(
        `${hub.url}/mcp`,
        { method: 'POST', agent, headers, signal: AbortSignal.timeout(TIMEOUT_MS) },
        resolve,
      )
        .on('error', reject)
        .end(JSON.stringify({ jsonrpc: '2.0', id: ++id, method, params })),
    );
    return z.object({ result: z.looseObject({}) }).parse(await json(response)).result;
  }
  await send('initialize', {
    protocolVersion: '2025-11-25',
    capabilities: {},
    clientInfo: { name, version: '1' },
  });
  return {
    send,
    isConnected: () => Object.keys({ ...agent.freeSockets, ...agent.sockets }).length > 0,
    close: () => agent.destroy(),
  };
}

const editors: Awaited<ReturnType<typeof connect>>[] = [];
try {
  const names = Array.from({ length: clients }, (_, n) => `developer-${n}`).values();
  await Promise.all(
    Array.from({ length: 8 }, async () => {
      for (const name of names) editors.push(await connect(name));
    }),
  );
  // The first calls clone the repository and load the agent's graph.
  for (const { name, arguments: args } of CALLS)
    await editors[0]?.send('tools/call', { name, arguments: args });

  // Calls start on schedule whatever became of earlier ones, and are timed from when they were due.
  const startedAt = performance.now();
  const inHand: Promise<void>[] = [];
  for (let n = 0; n < (WARM_UP_SECONDS + seconds) * rate; n++) {
    const due = startedAt + (n * 1000) / rate;
    if (due > performance.now()) await sleep(due - performance.now());
    const [call, editor] = [CALLS[n % CALLS.length], editors[n % clients]];
    if (!call || !editor) break;
    const answered = editor
      .send('tools/call', { name: call.name, arguments: call.arguments })
      .then(({ structuredContent }) => {
        call.answer.parse(structuredContent);
        if (n >= WARM_UP_SECONDS * rate) call.times.push(performance.now() - due);
      });
    inHand.push(answered.catch(() => void call.errors++));
  }
  await Promise.all(inHand);

  const connected = editors.filter(({ isConnected }) => isConnected()).length;
  console.log(
    `${connected} of ${clients} clients connected, ${rate} calls a second for ${seconds} s, ${hub.megabytes().toFixed(0)} MB`,
  );
  for (const { name, times, errors, targetMs } of CALLS) {
    const [median, p95] = [percentile(times, 0.5), percentile(times, 0.95)];
    console.log(
      `${name}: median ${median.toFixed(1)} ms, p95 ${p95.toFixed(1)} ms (target ${targetMs}), ${times.length} calls, ${errors} errors`,
    );
    if (errors > 0 || !(p95 < targetMs)) process.exitCode = 1;
  }
} finally {
  for (const { close } of editors) close();
  await hub.stop();
}
