import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { readFileSync, readlinkSync, realpathSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { expect, vi } from 'vitest';
import { STREAMS, streamName } from '../../../hub/store/format/streams.ts';
import { ROOT } from '../cli.ts';
import { DAY, setDateWrong } from '../clock.ts';
import type { startCluster } from '../cluster.ts';
import { SECRET, type TestHub } from '../hub.ts';
import { beginPost } from '../unfinished-post.ts';
import type { startVault } from '../vault.ts';
import type { Senders } from './load.ts';
import { cutOff } from './network.ts';
import type { Random } from './random.ts';
import type { World } from './world.ts';

/** Longer than a lease and than an agent's allowed silence, so that the frozen process wakes up replaced. */
const FREEZE_MS = 7500;
const OUTAGE_MS = 3000;
/** Longer than all of a run's retries. */
const GIT_OUTAGE_MS = 20_000;
const PAGE_BYTES = 4096;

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
  senders: Senders;
}

const persistently = <Result>(attempt: () => Promise<Result>) =>
  vi.waitFor(attempt, { timeout: 90_000, interval: 500 });

async function freeze(signal: (name: NodeJS.Signals) => unknown) {
  signal('SIGSTOP');
  await sleep(FREEZE_MS);
  signal('SIGCONT');
}

/** For a hub that is not running. Its log is first moved into the file, where it would otherwise hide the damage. */
async function damageIndex({ dir }: TestHub, random: Random) {
  const file = join(dir, 'data/index.db');
  const checkpoint = "new (require('libsql'))(process.argv[1]).exec('PRAGMA wal_checkpoint(TRUNCATE)')";
  await promisify(execFile)(process.execPath, ['--eval', checkpoint, file], { cwd: ROOT });
  const bytes = readFileSync(file);
  for (let start = 0; start < bytes.length; start += PAGE_BYTES)
    if (random.chance(0.05)) bytes.fill(0, start, start + PAGE_BYTES);
  writeFileSync(file, bytes);
}

/** Each does its damage, and undoes what would not heal by itself. */
export function faults(
  { hubs, addHub, sink, git, jira, github }: World,
  { cluster, vault, senders }: Surroundings,
  random: Random,
) {
  const signalAgent = () =>
    persistently(async () => {
      const { dir } = random.pick(hubs);
      const pid = Number(readFileSync(join(dir, 'agent.pid'), 'utf8'));
      // The file outlives the process, whose id another may have by now.
      expect(readlinkSync(`/proc/${pid}/cwd`)).toBe(realpathSync(dir));
      return (name: NodeJS.Signals) => process.kill(pid, name);
    });
  const restart = (signal: NodeJS.Signals, meanwhile?: (hub: TestHub) => Promise<unknown>) => async () => {
    const hub = random.pick(hubs);
    await hub.stop(signal);
    await meanwhile?.(hub);
    await persistently(() => hub.start());
  };
  const jumpClock = (direction: number) => async () => {
    const hub = random.pick(hubs);
    setDateWrong(hub, direction * random.pick([DAY, 730 * DAY]));
    await sleep(OUTAGE_MS);
    setDateWrong(hub, 0);
  };
  const harm = (kind: 'crash' | 'block') => async () => {
    const trace = await senders.sendHarmful(kind);
    await expect
      .poll(() => hubs[0].api('GET', `/traces/${trace}/summary`), { timeout: 180_000, interval: 1000 })
      .toMatchObject({ outcome: 'dead_letter' });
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
    'kill a hub': restart('SIGKILL'),
    'freeze a hub'() {
      const { process: child } = random.pick(hubs);
      return freeze((name) => child?.kill(name));
    },
    'cut a hub off from NATS': () => cutOff(random.pick(hubs), () => sleep(2 * FREEZE_MS)),
    'a hub leaves and returns': restart('SIGTERM', () => sleep(OUTAGE_MS)),
    async 'a new hub joins and an old one leaves'() {
      const old = random.pick(hubs);
      await addHub();
      await sleep(OUTAGE_MS);
      hubs.splice(hubs.indexOf(old), 1);
      await old.stop();
    },
    'damage an index': restart('SIGKILL', (hub) => damageIndex(hub, random)),
    'a clock jumps ahead': jumpClock(1),
    'a clock jumps back': jumpClock(-1),
    async 'leave posts unfinished'() {
      const url = `${random.pick(hubs).url}/hooks/alerts`;
      const posts = [SECRET, 'wrong'].flatMap((secret) =>
        [0, 2 ** 20].flatMap((bytes) =>
          Array.from({ length: 20 }, () => beginPost(url, { authorization: `Bearer ${secret}` }, bytes)),
        ),
      );
      await sleep(OUTAGE_MS);
      for (const post of posts) post.destroy();
    },
    'an event crashes its agent': harm('crash'),
    'an event blocks its agent': harm('block'),
    async 'the git server is away'() {
      git.isAway = true;
      await senders.sendAlert(`Reads${randomUUID()}`, { read: 'yes' });
      await sleep(GIT_OUTAGE_MS);
      git.isAway = false;
    },
    async 'kill an agent'() {
      (await signalAgent())('SIGKILL');
      await sleep(OUTAGE_MS);
    },
    'freeze an agent': async () => freeze(await signalAgent()),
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
