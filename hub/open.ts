import type { NatsConnection } from '@nats-io/transport-node';
import type { Logger } from 'pino';
import { Access } from './access/access.ts';
import type { Core } from './core.ts';
import type { Index } from './index/index.ts';
import { Journal } from './journal/journal.ts';
import { openStore } from './journal/store.ts';
import { Keyring } from './keys/keyring.ts';
import { Spending } from './limits/spending.ts';
import { Names } from './names/names.ts';
import { Agents } from './roster/agents.ts';
import { grantFor } from './roster/grant.ts';
import { Pauses } from './routing/pauses.ts';
import { Toolbox } from './runs/toolbox.ts';
import { prepareSite, type SiteParts } from './site.ts';
import { State } from './state/state.ts';
import { Chores } from './work/chores.ts';
import { SharedLeases, soleLease } from './work/leases.ts';
import { Ownership } from './work/ownership.ts';

export interface Foundations {
  site: SiteParts;
  nats: NatsConnection;
  index: Index;
  log: Logger;
  /** The names under which agents may join. */
  agents: string[];
}

export async function openCore({ site, nats, index, log, agents: agentNames }: Foundations): Promise<Core> {
  const store = await openStore(nats, site.config.nats);
  const keyring = await Keyring.open(store.keys, site.config.keys, store);
  const state = new State({ bucket: store.state, key: keyring.derive('state') });
  const journal = await Journal.open(store, keyring, index, log);

  const names = new Names(state);
  const toolbox = new Toolbox(() => core.site);
  const agents = new Agents({
    nats,
    keyring,
    state,
    log,
    grantFor: (declaration) =>
      grantFor(declaration, {
        whyMissing: (tool) => toolbox.whyMissing(tool),
        allowed: core.site.config.agents[declaration.name]?.grant,
      }),
  });
  const chores = new Chores(log);
  const leases = site.config.nats ? new SharedLeases(nats, store.replicas) : soleLease();
  const core: Core = {
    site: await prepareSite(site, names),
    log,
    chores,
    ownership: new Ownership(leases, chores, log),
    access: new Access(state, site.config.access, () => core.site.config.publicUrl),
    nats,
    store,
    keyring,
    state,
    index,
    journal,
    toolbox,
    agents,
    pauses: new Pauses(state, names),
    spending: new Spending(state),
  };
  await Promise.all(agentNames.map((name) => agents.admit(name)));
  return core;
}
