/** Makes any MCP server an ordinary replica on the bus, so that the hub knows only one kind of agent. */
import { setImmediate, setTimeout as sleep } from 'node:timers/promises';
import type { NatsConnection } from '@nats-io/transport-node';
import { connectToPeer } from '../../bus/peer.ts';
import type { AgentSettings } from '../../schemas/config/agent.ts';
import type { Grant } from '../../schemas/declaration.ts';
import { UsageError } from '../../schemas/errors.ts';
import type { LoadedAgent } from '../kit/load.ts';
import { startReplica } from '../kit/replica.ts';
import { openBrokerServer } from './broker-server.ts';
import { type Mapping, offerOf } from './offer.ts';
import { argumentsFor, reportIn } from './translate.ts';

const SHORTEST_PAUSE_MS = 200;
const LONGEST_PAUSE_MS = 5000;

export interface BridgeSettings extends AgentSettings, Mapping {
  /** Where a command runs. */
  dir: string;
}

export interface BridgedAgent extends LoadedAgent {
  lost: Promise<void>;
  close(): Promise<void>;
}

const isElsewhere = (url: string | undefined) =>
  url !== undefined && !/^(localhost|127\.[\d.]+|\[::1\])$/.test(new URL(url).hostname);

export async function openBridge(settings: BridgeSettings, stopping?: AbortSignal): Promise<BridgedAgent> {
  const peer = await connectToPeer(settings, settings.dir, stopping);
  try {
    const { declaration, toolFor } = offerOf(peer, settings);
    if (declaration.needs.length > 0 && isElsewhere(settings.url) && !settings.brokerListen)
      throw new UsageError(
        'it needs tools, but cannot reach a broker on loopback; set brokerListen and brokerUrl',
      );
    const broker = await openBrokerServer(settings);

    return {
      declaration,
      lost: peer.lost,
      run: (event, hub) =>
        broker.admit(hub, declaration.needs, async (pass) => {
          const tool = toolFor(event.type);
          const meta = { trace_id: event.trace_id, intent: event.type, 'signalbox/broker': pass };
          const call = { name: tool.name, arguments: argumentsFor(tool, event), meta };
          const answer = await peer.call(call, hub.signal).catch(async (error: unknown) => {
            // If the server has ended or is blocked, the replica is abandoned before this can count as the run's failure.
            await peer.checkAlive();
            await setImmediate();
            throw error;
          });
          return reportIn(answer);
        }),
      async close() {
        await Promise.all([broker.close(), peer.close()]);
      },
    };
  } catch (error) {
    await peer.close();
    throw error;
  }
}

interface Watch {
  nats: NatsConnection;
  key: Buffer;
  /** Where it takes runs, if a hub started it for its own. */
  service?: string;
  /** Once it fires, the runs in hand are finished and no more are taken. */
  stopping: AbortSignal;
  onServing(grant: Grant): void;
  /** May throw, which ends it all. */
  onTrouble(error: unknown): void;
}

/** Keeps the server going. While it is away the agent has no replica, so its events wait instead of failing. */
export async function keepBridged(
  settings: BridgeSettings,
  { nats, key, service, stopping, ...on }: Watch,
): Promise<void> {
  const stopped = new Promise((resolve) => stopping.addEventListener('abort', resolve));

  async function serve(): Promise<void> {
    const agent = await openBridge(settings, stopping);
    try {
      const replica = await startReplica(agent, nats, key, { stopping, service });
      on.onServing(replica.grant);
      const isLost = await Promise.race([agent.lost.then(() => true), stopped.then(() => false)]);
      await (isLost ? replica.abandon() : replica.drain());
    } finally {
      await agent.close();
    }
    throw new Error('its MCP server has gone away');
  }

  for (let pause = SHORTEST_PAUSE_MS; !stopping.aborted; pause = Math.min(pause * 2, LONGEST_PAUSE_MS)) {
    const startedAt = performance.now();
    await serve().catch((error: unknown) => stopping.aborted || on.onTrouble(error));
    if (performance.now() - startedAt > LONGEST_PAUSE_MS) pause = SHORTEST_PAUSE_MS;
    await sleep(pause, undefined, { signal: stopping }).catch(() => {});
  }
}
