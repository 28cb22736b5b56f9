/** How an agent or a worker that the hub does not start gets into the embedded server. */
import { randomBytes } from 'node:crypto';
import { readFile, rename, writeFile } from 'node:fs/promises';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf } from '../../schemas/errors.ts';

interface RemoteLogins {
  port: string;
  /** By agent, or by `poolUserOf` a pool of workers, which is no agent's name. */
  passwords: Record<string, string>;
}

const PORT_WAIT_MS = 5000;

const fileIn = (dir: string) => join(dir, 'remote-agents.json');

export const userOf = (agent: string): string => `agent-${agent}`;

export const poolUserOf = (pool: string): string => `workers.${pool}`;

export const newPassword = (): string => randomBytes(24).toString('hex');

export async function readRemoteLogins(dir: string): Promise<RemoteLogins | undefined> {
  try {
    return JSON.parse(await readFile(fileIn(dir), 'utf8'));
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return undefined;
    throw error;
  }
}

export async function keepRemoteLogins(dir: string, logins: RemoteLogins): Promise<void> {
  const draft = `${fileIn(dir)}.new`;
  await writeFile(draft, JSON.stringify(logins), { mode: 0o600, flush: true });
  await rename(draft, fileIn(dir));
}

function isFree(port: string): Promise<boolean> {
  const probe = createServer();
  return new Promise((resolve) => {
    probe.once('error', () => resolve(false));
    probe.listen(Number(port), '127.0.0.1', () => probe.close(() => resolve(true)));
  });
}

/** A server that was just ended holds its port until its last thread is gone, which takes a while on a busy machine. */
export async function comesFree(port: string): Promise<boolean> {
  const deadline = performance.now() + PORT_WAIT_MS;
  while (!(await isFree(port))) {
    if (performance.now() > deadline) return false;
    await sleep(20);
  }
  return true;
}
