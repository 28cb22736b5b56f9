import { jetstreamManager } from '@nats-io/jetstream';
import { vi } from 'vitest';
import { connectToNats } from '../../bus/connect.ts';
import type { NatsSettings } from '../../schemas/config/nats.ts';
import { startNats } from './nats.ts';
import { cleanUp, freePort } from './scratch.ts';

/** Starts three servers, each told where all three listen, and waits until each can take a replica. */
export async function formCluster<Server extends { url: string; kill(): unknown }>(
  start: (place: number, addresses: string[]) => Promise<Server>,
  login: Omit<NatsSettings, 'url'> = {},
) {
  for (let attempt = 1; ; attempt++) {
    const addresses = await Promise.all([0, 1, 2].map(async () => `127.0.0.1:${await freePort()}`));
    const servers = await Promise.all(addresses.map((_, place) => start(place, addresses)));
    const url = servers.map((server) => server.url);
    const nats = await connectToNats({ ...login, url }, 'test');
    cleanUp(() => nats.close());
    const manager = await jetstreamManager(nats, { checkAPI: false, timeout: 2000 });
    try {
      const probe = () => manager.streams.add({ name: 'PROBE', num_replicas: 3 });
      await vi.waitFor(probe, { timeout: 10_000, interval: 200 });
      await manager.streams.delete('PROBE');
      return { servers, manager, url };
    } catch (error) {
      // Now and then, NATS 2.10 leaves one of three servers that start together out of its first election for good.
      if (attempt === 4) throw error;
      await Promise.all([nats.close(), ...servers.map((server) => server.kill())]);
    }
  }
}

/** Three real servers, each of which can be killed and started again. Give `url` to a hub as `nats.url`. */
export async function startCluster({ cluster: routing, ...settings }: any = {}) {
  const cluster = await formCluster((place, addresses) => {
    const routes = addresses.map((address) => `nats://${address}`);
    return startNats({
      server_name: String(place),
      cluster: { name: 'test', listen: addresses[place], routes, ...routing },
      ...settings,
    });
  });
  const leaderOf = async (stream: string) =>
    cluster.servers[Number((await cluster.manager.streams.info(stream)).cluster?.leader)];
  return { ...cluster, leaderOf };
}
