import { spawn } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import type { NatsSettings } from '../../schemas/config/nats.ts';
import { messageOf, UsageError } from '../../schemas/errors.ts';
import { agentPermissions, workerPermissions } from '../subjects.ts';
import { supervise } from '../supervisor.ts';
import { endOnceThereIsRoom, tellsOfFullDisk } from './full-disk.ts';
import { endLeftoverServer } from './leftover.ts';
import {
  comesFree,
  keepRemoteLogins,
  newPassword,
  poolUserOf,
  readRemoteLogins,
  userOf,
} from './remote-logins.ts';

/** NATS keeps each 4 MB block that it has read for some seconds, unless it nears this. */
const MEMORY_TARGET = '512MiB';

export interface EmbeddedOptions {
  program: string;
  dir: string;
  /** Each gets a login that reaches only its own subjects. */
  agents: string[];
  /** Those of them that this hub does not start, which need the same port and password after a restart. */
  visitors: string[];
  /** Of workers. Each gets such a lasting login too. */
  pools: string[];
  warn(message: string): void;
}

export interface EmbeddedServer {
  hubLogin: NatsSettings;
  agentLogin(agent: string): NatsSettings;
  stop(): Promise<void>;
}

/** Runs a real `nats-server` on loopback, with fresh passwords. The caller must be the only user of `dir`. */
export async function startEmbeddedServer({
  program,
  dir,
  agents,
  visitors,
  pools,
  warn,
}: EmbeddedOptions): Promise<EmbeddedServer> {
  const configFile = join(dir, 'nats.conf');
  const pidFile = join(dir, 'nats.pid');
  await mkdir(dir, { recursive: true, mode: 0o700 });
  await endLeftoverServer(dir);

  const lasting = [...visitors, ...pools.map(poolUserOf)];
  const logins = lasting.length > 0 ? await readRemoteLogins(dir) : undefined;
  const passwords = Object.fromEntries(
    lasting.map((name) => [name, logins?.passwords[name] ?? newPassword()]),
  );
  const users = [
    { user: 'hub', password: newPassword() },
    ...agents.map((agent) => ({
      user: userOf(agent),
      password: (visitors.includes(agent) && passwords[agent]) || newPassword(),
      permissions: agentPermissions(agent),
    })),
    ...pools.map((pool) => ({
      user: poolUserOf(pool),
      password: passwords[poolUserOf(pool)],
      permissions: workerPermissions(pool),
    })),
  ];
  const config = {
    host: '127.0.0.1',
    ports_file_dir: dir,
    // By default NATS syncs every two minutes, which loses acknowledged writes in a power cut.
    // It would also cap itself at a share of the free disk, unseen by the hub, which watches the disk itself.
    jetstream: { store_dir: dir, sync_interval: 'always', max_file_store: 2 ** 50 },
    authorization: { users, timeout: 30 },
  };
  await writeFile(configFile, JSON.stringify(config, null, 2), { mode: 0o600 });

  // The first start takes any free port. Restarts keep it, so that clients find the server again.
  let port = logins && (await comesFree(logins.port)) ? logins.port : '-1';
  let lastLine = '';
  let settle: (failure?: string) => void;
  const started = new Promise<string | undefined>((resolve) => {
    settle = resolve;
  });

  const server = supervise(
    () => {
      // Detached, so that Ctrl-C reaches the hub alone, which still needs its journal while it stops.
      const child = spawn(program, ['--config', configFile, '--port', port], {
        stdio: ['ignore', 'ignore', 'pipe'],
        detached: true,
        env: { PATH: process.env.PATH, GOMEMLIMIT: process.env.GOMEMLIMIT ?? MEMORY_TARGET },
      });
      if (child.pid === undefined) return child;
      try {
        writeFileSync(pidFile, String(child.pid));
      } catch (error) {
        // On a full disk. This is also a restart, which has no caller to fail.
        warn(`${pidFile} was not written: ${messageOf(error)}`);
      }
      let wasRefused = false;
      createInterface({ input: child.stderr }).on('line', (line) => {
        lastLine = line;
        if (!wasRefused && tellsOfFullDisk(line)) {
          wasRefused = true;
          endOnceThereIsRoom(child, dir).catch((error) => warn(messageOf(error)));
        }
        port = line.match(/Listening for client connections on .*:(\d+)/)?.[1] ?? port;
        if (line.includes('Server is ready')) settle();
        if (/\[(ERR|FTL)\]/.test(line)) warn(line);
      });
      return child;
    },
    (reason) => {
      settle(reason);
      warn(`nats-server stopped (${reason})`);
    },
  );

  const failure = await started;
  if (failure) {
    await server.stop();
    throw new UsageError(`nats-server did not start (${failure}): ${lastLine}`);
  }

  if (logins && logins.port !== port)
    warn(
      `Another program has port ${logins.port}, so NATS moved to ${port}. Point workers and remote agents there.`,
    );
  if (lasting.length > 0) await keepRemoteLogins(dir, { port, passwords });

  const login = (name: string): NatsSettings => ({
    url: [`nats://127.0.0.1:${port}`],
    user: name,
    password: users.find(({ user }) => user === name)?.password,
  });
  return { hubLogin: login('hub'), agentLogin: (agent) => login(userOf(agent)), stop: server.stop };
}
