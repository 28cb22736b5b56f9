/** The same job on Restate, a durable engine, with its default settings: store the alert, make a report, post it. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:http2';
import { createRequire } from 'node:module';
import { type AddressInfo, createServer as createSocket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Pool } from 'undici';

// Restate's SDK needs it, and Node.js 20 lacks it.
Object.assign(Promise, {
  withResolvers() {
    const settlers = {};
    const promise = new Promise((resolve, reject) => Object.assign(settlers, { resolve, reject }));
    return { promise, ...settlers };
  },
});

const [sinkUrl = '', installedIn = ''] = process.argv.slice(2);
const installed = createRequire(join(installedIn, 'package.json'));
process.env.RESTATE_LOGGING = 'ERROR';
const sdk = installed('@restatedev/restate-sdk');

interface Context {
  run<Result>(name: string, step: () => Result): Promise<Awaited<Result>>;
}

const sink = new Pool(sinkUrl, { connections: 32 });
async function take(context: Context, event: { groupKey: string }) {
  const report = await context.run('report', () => ({ title: event.groupKey }));
  await context.run('reply', async () => {
    const answer = await sink.request({ path: '/', method: 'POST', body: JSON.stringify({ event, report }) });
    await answer.body.dump();
  });
}
const services = [sdk.service({ name: 'alerts', handlers: { take } })];
const service = createServer(sdk.createEndpointHandler({ services }));
await once(service.listen(0, '127.0.0.1'), 'listening');

async function freeAddress(): Promise<string> {
  const socket = createSocket();
  await once(socket.listen(0, '127.0.0.1'), 'listening');
  const { port } = socket.address() as AddressInfo;
  await once(socket.close(), 'close');
  return `127.0.0.1:${port}`;
}
const [fabric, admin, ingress] = await Promise.all([freeAddress(), freeAddress(), freeAddress()]);

const dir = mkdtempSync(join(tmpdir(), 'signalbox-bench-'));
const program = `@restatedev/restate-server-${process.platform}-${process.arch}/bin/restate-server`;
const server = spawn(installed.resolve(program), ['--base-dir', dir, '--listen-mode', 'tcp'], {
  stdio: 'ignore',
  env: {
    RESTATE_DISABLE_TELEMETRY: 'true',
    RESTATE_LOG_FILTER: 'warn',
    RESTATE_BIND_IP: '127.0.0.1',
    RESTATE_ADVERTISED_HOST: '127.0.0.1',
    RESTATE_BIND_ADDRESS: fabric,
    RESTATE_ADMIN__BIND_ADDRESS: admin,
    RESTATE_INGRESS__BIND_ADDRESS: ingress,
  },
});
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => server.kill('SIGKILL'));
server.on('exit', () => {
  rmSync(dir, { recursive: true, force: true });
  process.exit();
});

async function until(url: string, init?: RequestInit) {
  while (!(await fetch(url, init).catch(() => undefined))?.ok) await sleep(50);
}
await until(`http://${admin}/deployments`, {
  method: 'POST',
  headers: { 'content-type': 'application/json' },
  body: JSON.stringify({ uri: `http://127.0.0.1:${(service.address() as AddressInfo).port}` }),
});
await until(`http://${ingress}/restate/health`);
console.log(`Restate is ready at http://${ingress}`);
