import { randomUUID } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { Link } from '../../../bus/link.ts';
import { connectToTools, serveTools, type ToolClient } from '../../../bus/mcp.ts';
import { RUN_TOOL, type RunMeta, RunResult, USUAL_SILENT_BEATS } from '../../../bus/protocol.ts';
import { NatsClientTransport, NatsServerTransport } from '../../../bus/transport.ts';
import type { Grant } from '../../../schemas/declaration.ts';
import { messageOf, Refused, Unavailable } from '../../../schemas/errors.ts';
import type { Event } from '../../../schemas/events.ts';
import { parseOr } from '../../../schemas/parse.ts';
import { now } from '../../../schemas/records.ts';
import { Report } from '../../../schemas/report.ts';
import { VERSION } from '../../../schemas/version.ts';
import { Presence } from './presence.ts';
import { Suspended } from './suspended.ts';

const HUB = { name: 'signalbox', version: VERSION };
const CONNECT_MS = 5000;

export interface RunRequest {
  event: Event;
  grant: Grant;
  /** Whether the grant holds a tool that writes. */
  writes: boolean;
  timeoutMs: number;
  /** For how many heartbeats the run may go unmentioned. */
  silentBeats?: number;
  /** How many runs may share the agent's process with it, itself included. */
  atMost?: number;
  signal: AbortSignal;
  /** Answers the agent's tool calls, live or from the record. */
  call(tool: string, args: unknown, signal: AbortSignal): Promise<unknown>;
}

export interface RunOutcome {
  version: string;
  report: Report;
}

/** The run never reached the agent. */
export class AgentAway extends Unavailable {}

export class RunLost extends Unavailable {
  /** Whether no other run can be to blame. */
  wasAlone = false;
}

/** The hub's end of one agent: it sends runs to the agent's replicas, and serves their tool calls. */
export class RemoteAgent {
  readonly presence: Presence;
  readonly #broker = `broker-${Link.newAddress()}`;
  /** By run token. A token works on this agent's subjects alone, and only while its attempt lasts. */
  readonly #runs = new Map<string, (tool: string, args: unknown) => Promise<unknown>>();
  readonly #clients = new LRUCache<string, ToolClient>({
    max: 64,
    fetchMethod: (service) => connectToTools(HUB, new NatsClientTransport(this.link, service), CONNECT_MS),
    dispose: (client) => void client.close(),
  });

  constructor(
    private readonly link: Link,
    ownService: string,
  ) {
    this.presence = new Presence(ownService);
  }

  async start(): Promise<void> {
    await serveTools(
      HUB,
      {
        list: () => [],
        call: async ({ name, arguments: args, meta }) => {
          const call = this.#runs.get(String(meta.run_token));
          if (!call) throw new Refused('this run token is not valid, or its run is over');
          return call(name, args);
        },
      },
      new NatsServerTransport(this.link, this.#broker),
    );
  }

  async run({
    event,
    grant,
    writes,
    timeoutMs,
    silentBeats = USUAL_SILENT_BEATS,
    signal,
    call,
  }: RunRequest): Promise<RunOutcome> {
    const client = await this.#connect();
    signal.throwIfAborted();
    const meta: RunMeta = {
      message_id: randomUUID(),
      trace_id: event.trace_id,
      timestamp: now(),
      source: { component: HUB.name, version: HUB.version, user: event.source.user },
      intent: event.type,
      impact: writes ? 'writes' : 'read_only',
      requires_ci: writes,
      broker: this.#broker,
      run_token: randomUUID(),
      supported: grant.supported,
      silentBeats,
    };

    const attempt = new AbortController();
    const passOn = () => attempt.abort(signal.reason);
    const timer = setTimeout(
      () => attempt.abort(new Unavailable(`the agent did not answer within ${timeoutMs / 1000} s`)),
      timeoutMs,
    );
    const unwatch = this.presence.watch(meta.message_id, silentBeats, () =>
      attempt.abort(new RunLost('the agent stopped while it had this run')),
    );
    signal.addEventListener('abort', passOn);
    this.#runs.set(meta.run_token, (tool, args) =>
      call(tool, args, attempt.signal).catch((error: unknown) => {
        if (error instanceof Suspended) attempt.abort(error);
        throw error;
      }),
    );
    try {
      const options = { signal: attempt.signal, timeout: timeoutMs + CONNECT_MS };
      const result = RunResult.parse(
        await client.call({ name: RUN_TOOL, arguments: { event }, meta }, options),
      );
      const report = parseOr(
        Report,
        result.report,
        (problems) => new Refused(`the report is not valid: ${problems}`),
      );
      return { version: result.version, report };
    } catch (error) {
      throw attempt.signal.aborted ? attempt.signal.reason : error;
    } finally {
      this.#runs.delete(meta.run_token);
      signal.removeEventListener('abort', passOn);
      unwatch();
      clearTimeout(timer);
    }
  }

  #connect(): Promise<ToolClient> {
    return this.#clients.forceFetch(this.presence.nextService()).catch((error: unknown) => {
      throw new AgentAway(messageOf(error), { cause: error });
    });
  }
}
