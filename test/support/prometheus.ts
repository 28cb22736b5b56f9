import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, vi } from 'vitest';
import { stringify } from 'yaml';
import { cleanUp, freePort, scratchDir } from './scratch.ts';

/** Runs Prometheus or Alertmanager on loopback, with `config.yml` among its files. */
export async function startMonitor(
  program: string,
  port: number,
  files: Record<string, object>,
  flag: string[],
) {
  const cwd = scratchDir(
    Object.fromEntries(Object.entries(files).map(([name, value]) => [name, stringify(value)])),
  );
  const child = spawn(
    program,
    ['--config.file=config.yml', `--web.listen-address=127.0.0.1:${port}`, ...flag],
    { cwd },
  );
  let log = '';
  child.stderr.on('data', (chunk) => (log += chunk));
  await once(child, 'spawn');
  cleanUp(() => child.kill('SIGKILL') && once(child, 'exit'));
  await vi.waitFor(async () => {
    expect((await fetch(`http://127.0.0.1:${port}/-/ready`).catch(() => undefined))?.ok || log).toBe(true);
  }, 60_000);
}

/** A real Prometheus that holds these lines of OpenMetrics, and scrapes nothing. Gives its URL. */
export async function prometheusHolding(lines: string[]): Promise<string> {
  const dir = scratchDir({ samples: `${lines.join('\n')}\n# EOF\n` });
  execFileSync('promtool', ['tsdb', 'create-blocks-from', 'openmetrics', '--quiet', 'samples', 'data'], {
    cwd: dir,
  });
  const port = await freePort();
  await startMonitor('prometheus', port, { 'config.yml': {} }, [`--storage.tsdb.path=${dir}/data`]);
  return `http://127.0.0.1:${port}`;
}
