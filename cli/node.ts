import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { Logger } from 'pino';
import { connectToNats } from '../bus/connect.ts';
import { type EmbeddedServer, startEmbeddedServer } from '../bus/server/embedded.ts';
import { provideNatsServer } from '../bus/server/install.ts';
import { createLog } from '../hub/basics/log.ts';
import { Hub } from '../hub/hub.ts';
import type { HubParts } from '../hub/open.ts';
import { openParts } from '../hub/open.ts';
import { prepareSetup } from '../hub/policy/setup.ts';
import type { Listening } from '../hub/server/listeners.ts';
import { Index } from '../hub/store/index/index.ts';
import { actionRecord, recordChange } from '../hub/store/journal/actions.ts';
import type { Config } from '../schemas/config/index.ts';
import { UsageError } from '../schemas/errors.ts';
import type { Workers } from '../schemas/ports/workers.ts';
import { builtInAgents } from './built-in-agents.ts';
import { lockDataDir } from './data-lock.ts';
import { planOf, startHostedAgents } from './hosted-agents.ts';
import { writeLocalLogin } from './local-login.ts';
import { loadSetup } from './setup.ts';

/** A hub with the processes that it supervises. */
export interface Node extends Listening {
  parts: HubParts;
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
    pools: Object.keys(config.workers),
    warn: (reason) => log.warn({ reason }, 'The embedded NATS server reports a problem'),
  });
}

/** What is settled at the start. */
const fixedSettings = (config: Config) => {
  const { listen, hooksListen, dataDir, keys, nats, telemetry, access, mounts, workers } = config;
  return {
    listen,
    hooksListen,
    dataDir,
    keys,
    nats,
    telemetry,
    access,
    mounts,
    workers,
    agents: [Object.keys(config.agents), planOf(config)],
  };
};

async function reload(parts: HubParts, configFile: string, workers: Workers): Promise<void> {
  const connected = await loadSetup(configFile, workers);
  const running: Record<string, unknown> = fixedSettings(parts.setup.config);
  const changed = Object.entries(fixedSettings(connected.config)).filter(
    ([name, value]) => !isDeepStrictEqual(value, running[name]),
  );
  if (changed.length > 0)
    throw new UsageError(`A change of ${changed.map(([name]) => name).join(' and ')} needs a restart.`);

  await recordChange(parts, actionRecord({ name: 'signalbox' }, 'reload the config'));
  parts.setup = await prepareSetup(connected, parts.setup.names);
  parts.log.level = connected.config.logLevel;
}

/** Wires the hub, its adapters and its agents together. If the start fails, all that it had begun is stopped. */
export async function startNode(configFile: string): Promise<Node> {
  let parts: HubParts;
  // No tool is called before the parts are open.
  const workers: Workers = (pool, job, supply) => parts.workers.named(pool).run(job, supply);
  const setup = await loadSetup(configFile, workers);
  const { config } = setup;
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

    parts = await openParts({ setup, nats, index, log, agents });
    const hub = new Hub(parts);

    const hosted = startHostedAgents(plan, parts, bus);
    endings.push(hosted.stop, () => hub.stop());
    // Default routes follow declarations, so no event is taken before the agents have made theirs.
    await hosted.started;
    await nats.flush();

    const listening = await hub.start(({ url, localToken }) =>
      writeLocalLogin(config.dataDir, { url, token: localToken }),
    );
    return { ...listening, parts, reload: () => reload(parts, configFile, workers), stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
