import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { stringify } from 'yaml';
import { HubClient } from '../cli/hub-client.ts';

export const MAIN = fileURLToPath(new URL('../dist/cli/main.js', import.meta.url));

// Each program and folder is ended by a listener of its own.
process.setMaxListeners(0);

export interface Program {
  url: string;
  pid: number | undefined;
  readyMs: number;
  /** Resident memory, with that of its children. */
  megabytes(): number;
  stop(): Promise<void>;
}

/** Starts Node with these arguments, and waits until it prints where it is ready. */
export async function startProgram(args: string[], cwd?: string): Promise<Program> {
  const startedAt = performance.now();
  const child = spawn(process.execPath, args, { cwd, stdio: ['ignore', 'pipe', 'ignore'] });
  process.on('exit', () => child.kill());
  const url = await new Promise<string>((resolve, reject) => {
    child.on('exit', (status) => reject(new Error(`${args.join(' ')} ended with status ${status}`)));
    child.stdout.on('data', (chunk) => {
      const found = String(chunk).match(/ready at (\S+)/)?.[1];
      if (found) resolve(found);
    });
  });

  return {
    url,
    pid: child.pid,
    readyMs: performance.now() - startedAt,
    megabytes() {
      const rows = execFileSync('ps', ['-A', '-o', 'pid=,ppid=,rss='], { encoding: 'utf8' })
        .trim()
        .split('\n');
      const own = rows
        .map((row) => row.trim().split(/\s+/).map(Number))
        .filter(([pid, parent]) => pid === child.pid || parent === child.pid);
      return own.reduce((total, [, , kilobytes = 0]) => total + kilobytes / 1024, 0);
    },
    async stop() {
      if (child.kill()) await once(child, 'exit');
    },
  };
}

/** A folder with this config and these files, which is removed when the benchmark ends. */
export function hubFolder(config: object, files: Record<string, string> = {}): string {
  const dir = mkdtempSync(join(tmpdir(), 'signalbox-bench-'));
  process.on('exit', () => rmSync(dir, { recursive: true, force: true }));
  const all = { 'signalbox.yaml': stringify({ listen: '127.0.0.1:0', ...config }), ...files };
  for (const [name, text] of Object.entries(all)) writeFileSync(join(dir, name), text);
  return dir;
}

export async function startHub(dir: string, main = MAIN) {
  const program = await startProgram([main, 'serve'], dir);
  const login: { url: string; token: string } = JSON.parse(
    readFileSync(join(dir, 'data/login.json'), 'utf8'),
  );
  return { ...program, dir, token: login.token, api: new HubClient(login) };
}

export const percentile = (values: number[], share: number): number =>
  values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(values.length * share))] ??
  Number.NaN;
