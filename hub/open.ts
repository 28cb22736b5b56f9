import type { NatsConnection } from '@nats-io/transport-node';
import type { Logger } from 'pino';
import { Seals } from './audit/seals/seals.ts';
import { Signer } from './audit/seals/signing.ts';
import { Chores } from './basics/chores.ts';
import { Agents } from './pipeline/agents/agents.ts';
import { grantFor } from './pipeline/agents/grant.ts';
import { Toolbox } from './pipeline/runs/tools/toolbox.ts';
import { WorkerPools } from './pipeline/workers.ts';
import { Access } from './policy/access/access.ts';
import { Spending } from './policy/limits/spending.ts';
import { Names } from './policy/names/names.ts';
import { Pauses } from './policy/pauses.ts';
import { type ConnectedConfig, prepareSetup, type Setup } from './policy/setup.ts';
import { SharedLeases, soleLease } from './queue/ownership/leases.ts';
import { Ownership } from './queue/ownership/ownership.ts';
import type { Index } from './store/index/index.ts';
import { openStore, type Store } from './store/jetstream/store.ts';
import { Journal } from './store/journal/journal.ts';
import { Keyring } from './store/keys/keyring.ts';
import { State } from './store/state/state.ts';

/** All that a hub is wired from. Each part names, in a type of its own, the few of these that it uses. */
export interface HubParts {
  /** Read it afresh for each piece of work: a reload replaces it. */
  setup: Setup;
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
  readonly workers: WorkerPools;
  readonly toolbox: Toolbox;
  readonly pauses: Pauses;
  readonly spending: Spending;
  readonly ownership: Ownership;
}

export interface Foundations {
  setup: ConnectedConfig;
  nats: NatsConnection;
  index: Index;
  log: Logger;
  /** The names under which agents may join. */
  agents: string[];
}

export async function openParts({
  setup,
  nats,
  index,
  log,
  agents: agentNames,
}: Foundations): Promise<HubParts> {
  const store = await openStore(nats, setup.config.nats);
  const keyring = await Keyring.open(store.keys, setup.config.keys, store);
  const state = new State({ bucket: store.state, manager: store.manager, key: keyring.derive('state') });
  const journal = await Journal.open(store, keyring, index, log);
  // Reading the latest seal sets the journal's clock.
  await new Seals(store, new Signer(keyring), journal.clock).end();

  const names = new Names(state);
  const toolbox = new Toolbox(() => parts.setup);
  const agents = new Agents({
    nats,
    keyring,
    state,
    log,
    grantFor: (declaration) =>
      grantFor(declaration, {
        whyMissing: (tool) => toolbox.whyMissing(tool),
        allowed: parts.setup.config.agents[declaration.name]?.grant,
      }),
  });
  const chores = new Chores(log);
  const leases = setup.config.nats ? new SharedLeases(nats, store.replicas) : soleLease();
  const parts: HubParts = {
    setup: await prepareSetup(setup, names),
    log,
    chores,
    ownership: new Ownership(leases, chores, log),
    access: new Access(
      state,
      setup.config.access,
      () => parts.setup.config.publicUrl,
      keyring.hash('cookie'),
    ),
    nats,
    store,
    keyring,
    state,
    index,
    journal,
    toolbox,
    agents,
    workers: new WorkerPools({ nats, keyring, log }, Object.keys(setup.config.workers)),
    pauses: new Pauses(state, names),
    spending: new Spending(state),
  };
  await Promise.all(agentNames.map((name) => agents.admit(name)));
  return parts;
}
