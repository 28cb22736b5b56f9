import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { symlinkSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { TestRepository } from './git.ts';
import { cleanUp, scratchDir } from './scratch.ts';

/** Git's own daemon, which serves one repository under each name. While it `isAway`, it drops every connection. */
export async function startGitServer(names: string[], files: Record<string, string>) {
  const [repository, base] = [new TestRepository({ files }), scratchDir()];
  for (const name of names) symlinkSync(repository.dir, join(base, name));
  const git = { url: '', isAway: false };
  const server = createServer((socket) => {
    if (git.isAway) return socket.destroy();
    const daemon = spawn('git', [
      'daemon',
      '--inetd',
      '--export-all',
      '--log-destination=none',
      `--base-path=${base}`,
    ]);
    pipeline(socket, daemon.stdin, () => {});
    pipeline(daemon.stdout, socket, () => {});
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  cleanUp(() => server.close());
  git.url = `git://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return git;
}
