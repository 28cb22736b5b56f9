import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { vi } from 'vitest';
import { STREAMS, streamName } from '../../../hub/store/format/streams.ts';
import type { startCluster } from '../cluster.ts';
import type { startVault } from '../vault.ts';
import type { Random } from './random.ts';
import type { World } from './world.ts';

/** Longer than a lease and than an agent's allowed silence, so that the frozen process wakes up replaced. */
const FREEZE_MS = 7500;
const OUTAGE_MS = 3000;

/** NATS settings that put every client in one account, with this many bytes of storage. */
export const accountWithRoom = (bytes = 2 ** 32) => ({
  accounts: {
    SIGNALBOX: { jetstream: { max_file: bytes }, users: [{ user: 'anyone', password: 'unused' }] },
  },
  no_auth_user: 'anyone',
});

interface Surroundings {
  cluster: Awaited<ReturnType<typeof startCluster>>;
  vault: Awaited<ReturnType<typeof startVault>>;
}

const persistently = <Result>(attempt: () => Promise<Result>) =>
  vi.waitFor(attempt, { timeout: 90_000, interval: 500 });

async function freeze(signal: (name: NodeJS.Signals) => unknown) {
  signal('SIGSTOP');
  await sleep(FREEZE_MS);
  signal('SIGCONT');
}

/** Each does its damage, and undoes what would not heal by itself. */
export function faults(
  { hubs, sink, jira, github }: World,
  { cluster, vault }: Surroundings,
  random: Random,
) {
  const signalAgent = () => {
    const pid = Number(readFileSync(join(random.pick(hubs).dir, 'agent.pid'), 'utf8'));
    return (name: NodeJS.Signals) => process.kill(pid, name);
  };
  const streamLeader = () =>
    persistently(
      async () =>
        (await cluster.leaderOf(streamName(random.pick(STREAMS)))) ?? Promise.reject(new Error('no leader')),
    );

  const destinations = (fault: any, answer: any) => async () => {
    const usual = sink.respond;
    sink.respond = answer;
    for (const service of [jira, github])
      service.fault = ({ method }) => (method === 'GET' && fault !== 'down' ? undefined : fault);
    await sleep(OUTAGE_MS);
    sink.respond = usual;
    for (const service of [jira, github]) service.fault = () => undefined;
  };
  /** The sink notes a request before it answers, so one that it turns away must be struck out again. */
  const turnAway = (answer: () => unknown) => () => {
    sink.requests.pop();
    return answer();
  };

  return {
    async 'kill a hub'() {
      const hub = random.pick(hubs);
      await hub.kill();
      await persistently(() => hub.start());
    },
    'freeze a hub'() {
      const { process: child } = random.pick(hubs);
      return freeze((name) => child?.kill(name));
    },
    async 'kill an agent'() {
      signalAgent()('SIGKILL');
      await sleep(OUTAGE_MS);
    },
    'freeze an agent': () => freeze(signalAgent()),
    async 'kill a stream leader'() {
      const server = await streamLeader();
      await server.kill();
      await sleep(OUTAGE_MS);
      await server.start();
    },
    'freeze a stream leader': async () => freeze((await streamLeader()).signal),
    async 'kill all of NATS'() {
      await Promise.all(cluster.servers.map((server) => server.kill()));
      await Promise.all(cluster.servers.map((server) => server.start()));
    },
    async 'seal Vault'() {
      await vault.seal();
      await sleep(OUTAGE_MS);
      await vault.unseal();
    },
    async 'fill the store'() {
      // Not through a stream's own limits: its replicas take a change at different moments, and then disagree.
      for (const server of cluster.servers) server.reload(accountWithRoom(1));
      await sleep(OUTAGE_MS);
      for (const server of cluster.servers) server.reload(accountWithRoom());
    },
    'destinations time out': destinations(
      'down',
      turnAway(() => new Promise(() => {})),
    ),
    'destinations throttle': destinations(
      'rate-limited',
      turnAway(() => ({ status: 429, headers: { 'retry-after': '1' } })),
    ),
    'destinations answer 502 after storing': destinations('502-after-storing', () => ({ status: 502 })),
  };
}
