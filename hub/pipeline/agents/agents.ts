import { EventEmitter, once } from 'node:events';
import type { NatsConnection } from '@nats-io/transport-node';
import type { Logger } from 'pino';
import { Link } from '../../../bus/link.ts';
import { type GrantNotice, HEARTBEAT_MS, HEARTBEATS, Heartbeat } from '../../../bus/protocol.ts';
import type { AgentStatus } from '../../../schemas/api/routes.ts';
import { Declaration, type Grant } from '../../../schemas/declaration.ts';
import { NotFound, Refused, Unavailable } from '../../../schemas/errors.ts';
import type { Keyring } from '../../store/keys/keyring.ts';
import type { State, StateTable } from '../../store/state/state.ts';
import { Quarantine } from './quarantine.ts';
import { RemoteAgent, RunLost, type RunOutcome, type RunRequest } from './remote-agent.ts';

interface Parts {
  log: Logger;
  nats: NatsConnection;
  keyring: Keyring;
  state: State;
}

type Needs = Parts & { grantFor(declaration: Declaration): Grant };

const SUMMON_MS = 30_000;

/** The agents that may join this hub: what each declared, and whether it is there. */
export class Agents extends EventEmitter<{ arrival: []; wanted: [name: string] }> {
  /** Where the replicas that this hub starts take its runs. */
  readonly ownService = `work-${Link.newAddress()}`;
  readonly #remotes = new Map<string, RemoteAgent>();
  /** Stored as well, so that an absent agent keeps its routes and its events wait. */
  readonly #declared = new Map<string, Declaration>();
  readonly #stored: StateTable<typeof Declaration>;
  /** Those that are started only when they are wanted. */
  readonly #onCall = new Set<string>();
  /** What last went wrong with each, since it last joined. */
  readonly #troubles = new Map<string, string>();
  /** Agents that share a process share one. */
  readonly #quarantines = new Map<string, Quarantine>();
  readonly #ticks = setInterval(() => {
    for (const remote of this.#remotes.values()) remote.presence.tick();
    for (const quarantine of new Set(this.#quarantines.values())) quarantine.tick();
  }, HEARTBEAT_MS).unref();

  constructor(private readonly needs: Needs) {
    super();
    this.setMaxListeners(0);
    this.#stored = needs.state.table('agents', Declaration);
  }

  /** Signs this agent's messages, and is of no use under another name. */
  keyOf(name: string): Buffer {
    return this.needs.keyring.derive(`agent ${name}`);
  }

  async admit(name: string): Promise<void> {
    const { nats, log } = this.needs;
    const onForgery = () => log.warn({ agent: name }, 'Dropped a message with a wrong signature');
    const link = new Link({ nats, side: 'hub', agent: name, key: this.keyOf(name), onForgery });
    const remote = new RemoteAgent(link, this.ownService);
    this.#remotes.set(name, remote);
    this.shareProcess([name]);
    await remote.start();

    const stored = await this.#stored.get(name);
    if (stored) this.#declared.set(name, stored);

    link.listen(HEARTBEATS, (message, replica) => {
      const heartbeat = Heartbeat.safeParse(message).data?.params;
      if (!heartbeat) return;
      const declaration = { ...heartbeat.declaration, name };
      if (heartbeat.state === 'declaring') {
        const notice: GrantNotice = {
          jsonrpc: '2.0',
          method: 'signalbox/grant',
          params: this.needs.grantFor(declaration),
        };
        link.send(JSON.stringify(notice), replica, HEARTBEATS);
      } else if (remote.presence.hear(replica, heartbeat)) {
        this.#welcome(declaration);
      }
    });
  }

  /** Says that a run of any of these agents can end the runs of all of them. */
  shareProcess(names: string[]): void {
    const quarantine = new Quarantine();
    for (const name of names) this.#quarantines.set(name, quarantine);
  }

  /** Makes an agent known that is started only when it is `wanted`. */
  expect(declaration: Declaration): void {
    this.#declared.set(declaration.name, declaration);
    this.#onCall.add(declaration.name);
  }

  /** For whoever starts an agent, and so knows why it stopped. */
  noteTrouble(name: string, reason: string): void {
    this.#troubles.set(name, reason);
  }

  /** Resolves once a replica serves. */
  async summon(name: string, signal: AbortSignal): Promise<void> {
    if (this.isServing(name)) return;
    this.emit('wanted', name);
    const timeout = new AbortController();
    const giveUp = () => timeout.abort();
    const timer = setTimeout(giveUp, SUMMON_MS);
    signal.addEventListener('abort', giveUp);
    try {
      while (!this.isServing(name)) await once(this, 'arrival', { signal: timeout.signal });
    } catch {
      throw new Unavailable(`the agent "${name}" is not running`);
    } finally {
      clearTimeout(timer);
      signal.removeEventListener('abort', giveUp);
    }
  }

  declarations(): Declaration[] {
    return [...this.#declared.values()];
  }

  /** Whether the config names it, though it may never have joined. */
  isAdmitted(name: string): boolean {
    return this.#remotes.has(name);
  }

  isServing(name: string): boolean {
    return (this.#remotes.get(name)?.presence.serving ?? 0) > 0;
  }

  /** Worked out afresh, so that a change of config applies to the very next run. */
  termsOf(name: string): { declaration: Declaration; grant: Grant } {
    const declaration = this.#declared.get(name);
    if (!declaration) throw new NotFound(`the agent "${name}" has never joined this hub`);
    return { declaration, grant: this.needs.grantFor(declaration) };
  }

  /** In the order of their admission. */
  status(): AgentStatus[] {
    return [...this.#remotes].map(([name, { presence }]) => ({
      name,
      replicas: presence.serving,
      down: this.#whyDown(name),
      ...(this.#declared.has(name) && this.termsOf(name)),
    }));
  }

  async run(name: string, request: RunRequest): Promise<RunOutcome> {
    const remote = this.#remotes.get(name);
    const quarantine = this.#quarantines.get(name);
    if (!remote || !quarantine) throw new NotFound(`there is no agent "${name}" in the config`);
    if (request.grant.refusal) throw new Refused(`the agent is refused: ${request.grant.refusal}`);

    const { atMost = Number.POSITIVE_INFINITY, signal } = request;
    const isServed = () => (Number.isFinite(atMost) ? remote.presence.takesSuspects : this.isServing(name));
    const admission = await quarantine.enter(atMost, isServed, signal);
    try {
      const outcome = await remote.run(request);
      admission.leave(false);
      return outcome;
    } catch (error) {
      const wasAlone = admission.leave(error instanceof RunLost);
      if (error instanceof RunLost) error.wasAlone = wasAlone;
      throw error;
    }
  }

  close(): void {
    clearInterval(this.#ticks);
  }

  #whyDown(name: string): string | undefined {
    if (this.isServing(name)) return undefined;
    return this.#troubles.get(name) ?? (this.#onCall.has(name) ? undefined : 'no replica is connected');
  }

  #welcome(declaration: Declaration): void {
    const { name, version } = declaration;
    this.#troubles.delete(name);
    const isChanged = JSON.stringify(this.#declared.get(name)) !== JSON.stringify(declaration);
    this.#declared.set(name, declaration);
    this.needs.log.debug({ agent: name, version }, 'An agent joined');
    this.emit('arrival');
    if (!isChanged) return;
    this.#stored
      .update(name, () => declaration)
      .catch((err: unknown) =>
        this.needs.log.warn({ err, agent: name }, "Could not store an agent's declaration"),
      );
  }
}
