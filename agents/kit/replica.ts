import type { NatsConnection } from '@nats-io/transport-node';
import { Link } from '../../bus/link.ts';
import { serveTools, type ToolService } from '../../bus/mcp.ts';
import {
  GrantNotice,
  HEARTBEAT_MS,
  HEARTBEATS,
  type Heartbeat,
  RUN_TOOL,
  RunMeta,
  type RunResult,
  WORK_SERVICE,
} from '../../bus/protocol.ts';
import { NatsServerTransport } from '../../bus/transport.ts';
import { endOfTurn } from '../../bus/turn.ts';
import type { Grant } from '../../schemas/declaration.ts';
import { UsageError } from '../../schemas/errors.ts';
import { Event } from '../../schemas/events.ts';
import type { UntypedHub } from './agent.ts';
import { brokerClients } from './broker-client.ts';
import type { LoadedAgent } from './load.ts';

export interface Replica {
  grant: Grant;
  /** Takes no more work, and finishes the runs in hand. */
  drain(): Promise<void>;
  /** Falls silent, like a process that has ended. The hub then knows that the runs in hand did not fail by themselves. */
  abandon(): Promise<void>;
}

export interface ReplicaOptions {
  /** Where it takes runs, if a hub started it for its own. */
  service?: string;
  stopping?: AbortSignal;
  /** Is told of each run before it begins. It returns what to call at its end. */
  onRun?(meta: RunMeta): () => void;
}

function grantAt(link: Link, address: string, stopping: AbortSignal | undefined): Promise<Grant> {
  return new Promise((resolve, reject) => {
    stopping?.throwIfAborted();
    const giveUp = () => reject(stopping?.reason);
    stopping?.addEventListener('abort', giveUp);
    const notices = link.listen(address, (message) => {
      const grant = GrantNotice.safeParse(message).data?.params;
      if (!grant) return;
      notices.unsubscribe();
      stopping?.removeEventListener('abort', giveUp);
      if (grant.refusal) reject(new UsageError(`The hub refused the agent: ${grant.refusal}`));
      else resolve(grant);
    });
  });
}

/** Serves an agent on the bus. Waits for a hub to answer its declaration, and fails if that is a refusal. */
export async function startReplica(
  agent: LoadedAgent,
  nats: NatsConnection,
  key: Buffer,
  { stopping, onRun, service = WORK_SERVICE }: ReplicaOptions = {},
): Promise<Replica> {
  const { declaration } = agent;
  const program = { name: declaration.name, version: declaration.version };
  const link = new Link({ nats, side: 'agent', agent: declaration.name, key, onForgery() {} });
  const address = Link.newAddress();
  const runs = new Map<string, Promise<unknown>>();
  let state: Heartbeat['params']['state'] = 'declaring';

  function beat(next = state) {
    state = next;
    const params = { declaration, state, service, runs: [...runs.keys()] };
    const heartbeat: Heartbeat = { jsonrpc: '2.0', method: 'signalbox/heartbeat', params };
    if (!nats.isClosed()) link.send(JSON.stringify(heartbeat), HEARTBEATS, address);
  }

  const brokers = brokerClients(link, program);
  const run = async (event: Event, hub: UntypedHub): Promise<RunResult> => ({
    version: declaration.version,
    report: await agent.run(event, hub),
  });
  const tools: ToolService = {
    list: () => [
      {
        name: RUN_TOOL,
        description: declaration.description,
        inputSchema: { type: 'object', properties: { event: { type: 'object' } }, required: ['event'] },
        _meta: { 'signalbox/handles': declaration.handles, 'signalbox/needs': declaration.needs },
      },
    ],
    call(call, signal) {
      const meta = RunMeta.parse(call.meta);
      const event = Event.parse(call.arguments.event);
      const onEnd = onRun?.(meta);
      const end = () => runs.delete(meta.message_id) && onEnd?.();
      const running = run(event, brokers.hubFor(meta, signal));
      runs.set(meta.message_id, running);
      signal.addEventListener('abort', end);
      return running.finally(end);
    },
  };

  const heartbeats = setInterval(beat, HEARTBEAT_MS);
  const granted = grantAt(link, address, stopping);
  beat();
  const grant = await granted.catch((error: unknown) => {
    clearInterval(heartbeats);
    throw error;
  });

  const transport = new NatsServerTransport(link, service);
  const server = await serveTools(program, tools, transport);
  beat('serving');

  return {
    grant,
    async abandon() {
      runs.clear();
      beat('leaving');
      clearInterval(heartbeats);
      await server.close();
      brokers.close();
    },
    async drain() {
      beat('leaving');
      // With NATS away there is nobody to tell, and no new request either.
      await transport.stopTakingRequests().catch(() => {});
      await Promise.allSettled(runs.values());
      clearInterval(heartbeats);
      // The last answers are made in this turn and leave in the next, before the caller closes the connection.
      await endOfTurn();
      await endOfTurn();
      await server.close();
      brokers.close();
    },
  };
}
