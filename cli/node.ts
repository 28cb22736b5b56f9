import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { Logger } from 'pino';
import { connectToNats } from '../bus/connect.ts';
import { type EmbeddedServer, startEmbeddedServer } from '../bus/server/embedded.ts';
import { provideNatsServer } from '../bus/server/install.ts';
import type { Core } from '../hub/core.ts';
import { Hub, type Listening } from '../hub/hub.ts';
import { Index } from '../hub/index/index.ts';
import { createLog } from '../hub/log.ts';
import { openCore } from '../hub/open.ts';
import { prepareSite } from '../hub/site.ts';
import { actionRecord, recordChange } from '../hub/traces/actions.ts';
import type { Config } from '../schemas/config/index.ts';
import { UsageError } from '../schemas/errors.ts';
import { builtInAgents } from './built-in-agents.ts';
import { lockDataDir } from './data-lock.ts';
import { writeLocalLogin } from './local-login.ts';
import { loadSite } from './site.ts';
import { employ, planOf } from './staff.ts';

/** A hub with the processes that it supervises. */
export interface Node extends Listening {
  core: Core;
  /** Takes the config file as it is now, or fails and changes nothing. */
  reload(): Promise<void>;
  stop(): Promise<void>;
}

export async function provideBus(config: Config, agents: string[], log: Logger): Promise<EmbeddedServer> {
  const { nats } = config;
  if (nats) {
    const agentLogin = (agent: string) => {
      const login = config.agents[agent]?.login ?? nats.agents;
      return login ? { url: nats.url, tls: nats.tls, ...login } : nats;
    };
    return { hubLogin: nats, agentLogin, async stop() {} };
  }
  return startEmbeddedServer({
    program: await provideNatsServer((line) => console.error(line)),
    dir: join(config.dataDir, 'nats'),
    agents,
    visitors: agents.filter((name) => config.agents[name]?.remote),
    warn: (reason) => log.warn({ reason }, 'The embedded NATS server reports a problem'),
  });
}

/** What is settled at the start. */
const fixedSettings = (config: Config) => {
  const { listen, hooksListen, dataDir, keys, nats, telemetry, access, mounts } = config;
  return {
    listen,
    hooksListen,
    dataDir,
    keys,
    nats,
    telemetry,
    access,
    mounts,
    agents: [Object.keys(config.agents), planOf(config)],
  };
};

async function reload(core: Core, configFile: string): Promise<void> {
  const parts = await loadSite(configFile);
  const running: Record<string, unknown> = fixedSettings(core.site.config);
  const changed = Object.entries(fixedSettings(parts.config)).filter(
    ([name, value]) => !isDeepStrictEqual(value, running[name]),
  );
  if (changed.length > 0)
    throw new UsageError(`A change of ${changed.map(([name]) => name).join(' and ')} needs a restart.`);

  await recordChange(core, actionRecord({ name: 'signalbox' }, 'reload the config'));
  core.site = await prepareSite(parts, core.site.names);
  core.log.level = parts.config.logLevel;
}

/** Wires the hub, its adapters and its agents together. If the start fails, all that it had begun is stopped. */
export async function startNode(configFile: string): Promise<Node> {
  const site = await loadSite(configFile);
  const { config } = site;
  const log = createLog(config.logLevel);
  const agents = Object.keys({ ...builtInAgents, ...config.agents });
  const plan = planOf(config);

  const endings: (() => unknown)[] = [];
  const stop = async () => {
    for (const end of endings.splice(0).reverse()) await end();
  };

  try {
    endings.push(lockDataDir(config.dataDir));
    const index = new Index(join(config.dataDir, 'index.db'));
    endings.push(() => index.close());

    const bus = await provideBus(config, agents, log);
    endings.push(bus.stop);
    const nats = await connectToNats(bus.hubLogin, 'signalbox hub');
    endings.push(() => nats.close());

    const core = await openCore({ site, nats, index, log, agents });
    const hub = new Hub(core);

    const staff = employ(plan, core, bus);
    endings.push(staff.stop, () => hub.stop());
    // Default routes follow declarations, so no event is taken before the agents have made theirs.
    await staff.started;
    await nats.flush();

    const listening = await hub.start(({ url, localToken }) =>
      writeLocalLogin(config.dataDir, { url, token: localToken }),
    );
    return { ...listening, core, reload: () => reload(core, configFile), stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
