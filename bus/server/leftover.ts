import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { readFile, realpath } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { codeOf } from '../../schemas/errors.ts';

const TIMEOUT_MS = 5000;

/** Empty once the process is gone. */
function commandLine(pid: number): Promise<string> {
  const reading =
    process.platform === 'linux'
      ? readFile(`/proc/${pid}/cmdline`, 'utf8')
      : promisify(execFile)('ps', ['-o', 'args=', '-p', String(pid)]).then(({ stdout }) => stdout);
  return reading.catch(() => '');
}

/** It may have ended since it was seen. */
function tell(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(pid, signal);
  } catch (error) {
    if (codeOf(error) !== 'ESRCH') throw error;
  }
}

/**
 * Ends the server that a killed hub left behind in its folder. The id may have been reused, or copied here with
 * the folder of a hub that still runs. So the server's own config must be this folder's, or have moved away.
 */
export async function endLeftoverServer(dir: string): Promise<void> {
  const pid = Number(await readFile(join(dir, 'nats.pid'), 'utf8').catch(() => ''));
  const itsFolder = async () => /--config[\0 ](.+)nats\.conf[\0 ]--port/.exec(await commandLine(pid))?.[1];
  const folder = pid > 0 ? await itsFolder() : undefined;
  if (!folder || (existsSync(folder) && (await realpath(folder)) !== (await realpath(dir)))) return;

  tell(pid, 'SIGINT');
  const deadline = performance.now() + TIMEOUT_MS;
  while (await itsFolder()) {
    if (performance.now() > deadline) tell(pid, 'SIGKILL');
    await sleep(20);
  }
}
