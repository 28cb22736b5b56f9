import type { NatsConnection } from '@nats-io/transport-node';
import type { FastifyInstance } from 'fastify';
import type { Logger } from 'pino';
import type { Check } from '../schemas/ports/adapter.ts';
import type { Access } from './access/access.ts';
import type { Operation } from './api/operation.ts';
import type { Index } from './index/index.ts';
import type { Journal } from './journal/journal.ts';
import type { Store } from './journal/store.ts';
import type { Keyring } from './keys/keyring.ts';
import type { Spending } from './limits/spending.ts';
import type { Agents } from './roster/agents.ts';
import type { Pauses } from './routing/pauses.ts';
import type { Toolbox } from './runs/toolbox.ts';
import type { Site } from './site.ts';
import type { State } from './state/state.ts';
import type { Chores } from './work/chores.ts';
import type { Ownership } from './work/ownership.ts';
import type { Term } from './work/term.ts';

/** What the parts of a hub share. */
export interface Core {
  /** Read it afresh for each piece of work: a reload replaces it. */
  site: Site;
  readonly log: Logger;
  readonly chores: Chores;
  readonly access: Access;
  readonly nats: NatsConnection;
  readonly store: Store;
  readonly keyring: Keyring;
  readonly state: State;
  readonly index: Index;
  readonly journal: Journal;
  readonly agents: Agents;
  readonly toolbox: Toolbox;
  readonly pauses: Pauses;
  readonly spending: Spending;
  readonly ownership: Ownership;
}

/** A part of the hub. */
export interface Feature {
  /** What it adds to the API. */
  operations?: Operation[];
  /** Other HTTP routes on the main listener. */
  routes?(app: FastifyInstance): void | Promise<void>;
  /** Runs for each listener that takes webhooks, before its routes are added. */
  onHooks?(app: FastifyInstance): void;
  /** Lines for `signalbox doctor`. */
  checks?(): Promise<Check[]>;
  /** Begins what every hub does, before it takes any work or request. */
  start?(stopping: AbortSignal): void;
  /** A project's work, on the hub that owns it. It returns as `duty` does. */
  own?(project: string | undefined, term: Term): Promise<void>;
  /** Work that only the leading hub does. It returns once `term.ending` has fired and nothing is in hand. */
  duty?(term: Term): Promise<void>;
  /** Runs at shutdown, after every duty has ended. */
  close?(): void | Promise<void>;
}
