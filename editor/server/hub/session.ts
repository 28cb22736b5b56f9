import { EventEmitter } from 'node:events';
import { isDeepStrictEqual } from 'node:util';
import { HubApi, type Input, type Login, NoHub } from '../../../bus/hub-api.ts';
import type { Abilities } from '../../../schemas/api/abilities.ts';
import { messageOf, Refused, UsageError } from '../../../schemas/errors.ts';
import type { HubStatus } from '../../protocol.ts';

/** Asked before each call, since a hub on this machine writes a new login when it restarts. */
export type LoginSource = () => Promise<Login>;

const PATIENCE_MS = 10_000;

/** The server's login to a hub, and what is known of how that hub answers. */
export class HubSession extends EventEmitter<{ login: []; status: [HubStatus] }> {
  consoleUrl: string | undefined;
  #status: HubStatus = { state: 'signed_out' };
  #source: LoginSource | undefined;

  constructor(source?: LoginSource) {
    super();
    this.#source = source;
  }

  get status(): HubStatus {
    return this.#status;
  }

  get hasLogin(): boolean {
    return this.#source !== undefined;
  }

  use(source: LoginSource | undefined): Promise<HubStatus> {
    this.#source = source;
    this.consoleUrl = undefined;
    this.emit('login');
    return this.check();
  }

  /** Asks the hub what the token may do. It never throws. */
  async check(): Promise<HubStatus> {
    const source = this.#source;
    const status = await this.#ask();
    if (source === this.#source && !isDeepStrictEqual(status, this.#status)) {
      this.#status = status;
      this.emit('status', status);
    }
    return status;
  }

  async api(): Promise<HubApi> {
    if (!this.#source) throw new Refused('Sign in to a hub first.');
    return new HubApi(await this.#source());
  }

  /** For an operation that answers at once. */
  async call<Result>(method: 'GET' | 'POST', path: string, input?: Input): Promise<Result> {
    return (await this.api()).call(method, path, input, AbortSignal.timeout(PATIENCE_MS));
  }

  /** The console is at the login's address, unless the hub has named another. */
  async linkTo(trace: string): Promise<string> {
    const base = this.consoleUrl ?? (await this.api()).login.url;
    return `${base.replace(/\/$/, '')}/traces/${encodeURIComponent(trace)}`;
  }

  async #ask(): Promise<HubStatus> {
    if (!this.#source) return { state: 'signed_out' };
    try {
      const { url } = (await this.api()).login;
      return { state: 'connected', url, abilities: await this.call<Abilities>('GET', '/abilities') };
    } catch (error) {
      const isRefusal = error instanceof UsageError && !(error instanceof NoHub);
      return { state: isRefusal ? 'refused' : 'unreachable', reason: messageOf(error) };
    }
  }
}
