import type { ChildProcess } from 'node:child_process';
import { statfs } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';

const ENOUGH_BYTES = 8 * 2 ** 20;
const CHECK_MS = 1000;

export const tellsOfFullDisk = (logLine: string): boolean => logLine.includes('no space left on device');

/** After a write has failed, NATS 2.15 takes no more for that stream until it is started again. What it confirmed is synced. */
export async function endOnceThereIsRoom(server: ChildProcess, dir: string): Promise<void> {
  while (server.exitCode === null && server.signalCode === null) {
    await sleep(CHECK_MS, undefined, { ref: false });
    const { bavail, bsize } = await statfs(dir);
    if (bavail * bsize >= ENOUGH_BYTES) server.kill('SIGKILL');
  }
}
