import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, vi } from 'vitest';
import { stringify } from 'yaml';
import { connectToNats } from '../../bus/connect.ts';
import { endLeftoverServer } from '../../bus/server/leftover.ts';
import { MAIN, ROOT, signalbox } from './cli.ts';
import { cleanUp, explainFailure, scratchDir } from './scratch.ts';

// For each file that imports this one: on a busy machine, a few starts of a hub take most of a minute.
vi.setConfig({ testTimeout: 180_000 });

export const SECRET = 'test-webhook-secret';

/** The source of a kit agent. `body` is that of `run(event, hub)`. */
export function kitAgent(
  body: string,
  { handles = ['incident_analysis'], needs = [] as string[], ...rest } = {},
) {
  return `import { defineAgent } from 'signalbox/agent';
export default defineAgent({ ...${JSON.stringify({ name: 'mine', handles, needs, ...rest })}, async run(event, hub) { ${body} } });`;
}

/** A real `signalbox serve` in a folder of its own, driven from outside. */
export class TestHub {
  readonly dir: string;
  url = '';
  token = '';
  /** All that it has printed, over every start. */
  output = '';
  process?: ChildProcess;
  /** A command that sets a limit, and then becomes the hub. */
  launcher: string[] = [];

  constructor(
    public config: any,
    files: Record<string, string | Buffer> = {},
    public env: Record<string, string> = {},
  ) {
    this.dir = scratchDir(files);
    mkdirSync(join(this.dir, 'node_modules'));
    symlinkSync(ROOT, join(this.dir, 'node_modules', 'signalbox'));
    this.configure(config);
    explainFailure("A hub's last output", () => this.output);
    cleanUp(async () => {
      await this.kill();
      await endLeftoverServer(join(this.dir, 'data/nats'));
    });
  }

  static async start(config: any, files?: Record<string, string | Buffer>, env?: Record<string, string>) {
    return new TestHub(config, files, env).start();
  }

  configure(config: any) {
    this.config = config;
    writeFileSync(join(this.dir, 'signalbox.yaml'), stringify({ listen: '127.0.0.1:0', ...config }));
  }

  async start() {
    const [program, ...args] = [...this.launcher, process.execPath, MAIN, 'serve'];
    const child = spawn(program, args, {
      cwd: this.dir,
      env: { ...process.env, ...this.env },
    });
    this.process = child;
    await new Promise((resolve, reject) => {
      child.stderr.on('data', (chunk) => (this.output += chunk));
      child.stdout.on('data', (chunk) => {
        this.output += chunk;
        if (String(chunk).includes('is ready')) resolve(undefined);
      });
      child.on('close', (status) =>
        reject(new Error(`The hub ended with status ${status}:\n${this.output}`)),
      );
    });
    ({ url: this.url, token: this.token } = JSON.parse(
      readFileSync(join(this.dir, 'data/login.json'), 'utf8'),
    ));
    return this;
  }

  /** Returns the exit status. */
  async stop(signal: NodeJS.Signals = 'SIGTERM') {
    const child = this.process;
    if (!child || child.exitCode !== null || child.signalCode !== null) return child?.exitCode;
    child.kill(signal);
    return (await once(child, 'exit'))[0];
  }

  kill() {
    return this.stop('SIGKILL');
  }

  /** Posts a webhook, by default with `SECRET` as its Bearer token. */
  async post(
    target: string,
    body: unknown,
    headers: Record<string, string> = { authorization: `Bearer ${SECRET}` },
  ) {
    const raw = typeof body === 'string' || body instanceof Uint8Array || body instanceof FormData;
    const response = await fetch(`${this.url}/hooks/${target}`, {
      method: 'POST',
      headers,
      body: raw ? (body as any) : JSON.stringify(body),
    });
    return { status: response.status, ...((await response.json()) as any) };
  }

  async api(method: string, path: string, body?: unknown, token = this.token): Promise<any> {
    const headers = {
      authorization: `Bearer ${token}`,
      ...(body !== undefined && { 'content-type': 'application/json' }),
    };
    const response = await fetch(`${this.url}/api${path}`, { method, headers, body: JSON.stringify(body) });
    const answer: any = await response.json();
    return response.ok ? answer : { status: response.status, ...answer };
  }

  /** Waits until none of the trace's work is pending, and gives the trace. */
  async settled(id: string) {
    await vi.waitFor(
      async () => expect((await this.api('GET', `/traces/${id}/summary`)).outcome).toMatch(/^(?!pending)/),
      50_000,
    );
    return this.api('GET', `/traces/${id}`);
  }

  /** Posts a webhook that must be accepted, and gives its settled trace. */
  async send(target: string, body: unknown, headers?: Record<string, string>) {
    const receipt = await this.post(target, body, headers);
    expect(receipt).toMatchObject({ status: 202 });
    return this.settled(receipt.trace_id);
  }

  async cli(...args: string[]) {
    const ending = await signalbox(args, { cwd: this.dir, env: this.env });
    if (ending.stderr) explainFailure(`signalbox ${args.join(' ')}`, () => ending.stderr);
    return ending;
  }

  /** A connection to the embedded server, as the hub or as `agent-NAME`. */
  async nats(user = 'hub') {
    const { users } = JSON.parse(readFileSync(join(this.dir, 'data/nats/nats.conf'), 'utf8')).authorization;
    const pid = readFileSync(join(this.dir, 'data/nats/nats.pid'), 'utf8');
    const { nats: url } = JSON.parse(
      readFileSync(join(this.dir, `data/nats/nats-server_${pid}.ports`), 'utf8'),
    );
    const nats = await connectToNats({ url, ...users.find((each: any) => each.user === user) }, 'test');
    cleanUp(() => nats.close());
    return nats;
  }
}

export const recordsOf = (trace: any, kind: string): any[] =>
  trace.records.filter((record: any) => record.kind === kind);
