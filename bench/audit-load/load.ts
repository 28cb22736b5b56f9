import { fork, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { provideNatsServer } from '../../bus/server/install.ts';

/**
 * Adds the traces numbered `from` up to `to` to the stopped hub in a folder from `hubFolder`. They go into the
 * embedded server's own store, but through a server that does not sync each write.
 */
export async function load(
  dir: string,
  from: number,
  to: number,
  state: 'answered' | 'pending' = 'answered',
): Promise<void> {
  const options = [
    '--jetstream',
    '--store_dir',
    join(dir, 'data/nats'),
    '--addr',
    '127.0.0.1',
    '--port',
    '-1',
  ];
  const server = spawn(await provideNatsServer(console.error), options);
  const address = await new Promise<string | undefined>((resolve, reject) => {
    let log = '';
    server.on('exit', () => reject(new Error(log)));
    server.stderr.on('data', (chunk) => {
      log += chunk;
      if (log.includes('Server is ready')) resolve(/client connections on (\S+)/.exec(log)?.[1]);
    });
  });

  const configFile = join(dir, 'signalbox.yaml');
  const config = readFileSync(configFile, 'utf8');
  writeFileSync(configFile, `${config}nats: { url: "nats://${address}" }\n`);
  const [status] = await once(
    fork(new URL('follow.ts', import.meta.url), [dir, `${from}`, `${to}`, state]),
    'exit',
  );
  writeFileSync(configFile, config);
  server.kill('SIGINT');
  await once(server, 'exit');
  if (status !== 0) throw new Error('Loading failed.');
}
