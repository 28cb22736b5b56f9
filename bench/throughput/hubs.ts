/** What a simple event costs the hub that takes its webhook, the one that owns its project, and each other. */
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { startEmbeddedServer } from '../../bus/server/embedded.ts';
import { provideNatsServer } from '../../bus/server/install.ts';
import { hubFolder, startHub } from '../programs.ts';
import { startAlertLoad } from './alert-load.ts';
import { flood, rounded } from './rounds.ts';
import { cpuOf, type Usage } from './usage.ts';

/** For the other hubs to follow the last messages, and to commit their indexes. */
const SETTLE_MS = 1000;

const total = (usage: Usage) => Object.values(usage).reduce((sum, ms) => sum + ms);

export async function measureHubs(count: number) {
  const dir = hubFolder({});
  const nats = await startEmbeddedServer({
    program: await provideNatsServer(console.error),
    dir: join(dir, 'nats'),
    agents: [],
    visitors: [],
    pools: [],
    warn() {},
  });
  process.on('exit', () => void nats.stop());
  const load = await startAlertLoad();
  const start = () => startHub(load.folder({ nats: nats.hubLogin, keys: { dir: join(dir, 'keys') } }));
  // The first hub leads and takes the only share. The next is handed that share, and the leader keeps sealing.
  const hubs = {
    'the leader': await start(),
    'the owner': await start(),
    'the receiver': await start(),
    'any other': await start(),
  };

  const send = load.senderTo(hubs['the receiver'].url);
  async function round() {
    await flood(send, count);
    await sleep(SETTLE_MS);
    const ofHubs = Object.entries(hubs).map(([name, hub]) => [name, total(cpuOf(hub))]);
    return { ...Object.fromEntries(ofHubs), NATS: cpuOf(process)['store ms'] } as Usage;
  }
  const [before, after] = [await round(), await round()];
  await Promise.all(Object.values(hubs).map((hub) => hub.stop()));
  await nats.stop();
  return Object.fromEntries(
    Object.entries(after).map(([name, ms]) => [
      name,
      { 'CPU ms': rounded((ms - (before[name] ?? 0)) / count) },
    ]),
  );
}
