/** The agents that a hub runs itself. */
import { setTimeout as sleep } from 'node:timers/promises';
import type { BridgeSettings } from '../agents/bridge/bridge.ts';
import type { Mapping } from '../agents/bridge/offer.ts';
import { connectToNats } from '../bus/connect.ts';
import type { EmbeddedServer } from '../bus/server/embedded.ts';
import { STOP_TIMEOUT_MS, type Supervised } from '../bus/supervisor.ts';
import type { HubParts } from '../hub/open.ts';
import type { TraceTask } from '../hub/store/index/tasks.ts';
import type { Config } from '../schemas/config/index.ts';
import { messageOf, UsageError } from '../schemas/errors.ts';
import { hostAgents } from './agent-hosts.ts';
import { builtInAgents } from './built-in-agents.ts';

/** A broken agent must not keep webhooks out. Its events wait for it. */
const START_TIMEOUT_MS = 30_000;

type Modules = [name: string, module: string][];
type Worker = Supervised & { started: Promise<unknown> };

interface Plan {
  /** The built-in agents share a process, and each of the user's has its own. */
  processes: Modules[];
  /** Built-in agents that no route names. They are started when someone first asks for one. */
  onCall: Modules;
  bridged: BridgeSettings[];
}

/** The tool that the routes name for each type of event. */
export function routedTools({ routes }: Config, agent: string): Mapping['tools'] {
  const tools: Mapping['tools'] = {};
  for (const { on, tool } of routes.filter((route) => route.agent === agent && route.tool)) {
    for (const type of on) {
      tools[type] ??= tool;
      if (tools[type] !== tool)
        throw new UsageError(
          `The routes give ${type} to two tools of "${agent}". List the server under a second name in agents.`,
        );
    }
  }
  return tools;
}

export function planOf(config: Config): Plan {
  const own = Object.entries(config.agents);
  const replaced = own.flatMap(([name, { module, command, url, remote }]) =>
    module || command || url || remote ? name : [],
  );
  const builtIn = Object.entries(builtInAgents).filter(([name]) => !replaced.includes(name));
  const isRouted = ([name]: Modules[number]) =>
    config.defaultRoutes || config.routes.some(({ agent }) => agent === name);
  const modules = own.map(([name, { module }]): Modules => (module ? [[name, module]] : []));
  return {
    processes: [builtIn.filter(isRouted), ...modules].filter((agents) => agents.length > 0),
    onCall: builtIn.filter((agent) => !isRouted(agent)),
    bridged: own
      .filter(([, { command, url }]) => command || url)
      .map(([name, settings]) => ({ ...settings, name, dir: config.dir, tools: routedTools(config, name) })),
  };
}

function bridge(settings: BridgeSettings, parts: HubParts, bus: EmbeddedServer): Worker {
  const { name } = settings;
  const stopping = new AbortController();
  let settle: () => void;
  const started = new Promise<void>((resolve) => {
    settle = resolve;
  });
  let lastReason: string | undefined;
  function onTrouble(error: unknown) {
    const reason = parts.setup.redact(messageOf(error));
    if (reason !== lastReason)
      parts.log.error({ agent: name, reason }, 'An agent is away, and is tried again');
    lastReason = reason;
    parts.agents.noteTrouble(name, reason);
    settle();
  }

  async function keep() {
    const { keepBridged } = await import('../agents/bridge/bridge.ts');
    const nats = await connectToNats(bus.agentLogin(name), `signalbox agent ${name}`);
    const onServing = () => {
      lastReason = undefined;
      nats.flush().then(settle, settle);
    };
    const key = parts.agents.keyOf(name);
    await keepBridged(settings, {
      nats,
      key,
      service: parts.agents.ownService,
      stopping: stopping.signal,
      onServing,
      onTrouble,
    });
    await nats.close();
  }
  const kept = keep().catch(onTrouble);
  return {
    started,
    async stop() {
      stopping.abort();
      // Leaving in good order needs NATS, which may be away.
      await Promise.race([kept, sleep(STOP_TIMEOUT_MS, undefined, { ref: false })]);
    },
  };
}

export function startHostedAgents(
  { processes, onCall, bridged }: Plan,
  parts: HubParts,
  bus: EmbeddedServer,
): Worker {
  const { agents, index, log } = parts;
  for (const modules of [...processes, onCall]) agents.shareProcess(modules.map(([name]) => name));
  const host = (modules: Modules) =>
    hostAgents(
      modules.map(([name, module]) => ({
        name,
        module,
        login: bus.agentLogin(name),
        key: agents.keyOf(name).toString('hex'),
        service: agents.ownService,
      })),
      log,
      (reason) => {
        for (const [name] of modules) agents.noteTrouble(name, parts.setup.redact(reason));
      },
    );
  const workers = [...processes.map(host), ...bridged.map((settings) => bridge(settings, parts, bus))];

  let waiting = onCall;
  function call(wanted: string) {
    if (!waiting.some(([name]) => name === wanted)) return;
    workers.push(host(waiting));
    waiting = [];
  }
  const onTask = ({ queue, state, target }: TraceTask) =>
    queue === 'runs' && state === 'pending' && call(target);

  async function introduce() {
    if (onCall.length === 0) return;
    const { loadAgent } = await import('../agents/kit/load.ts');
    for (const [name, module] of onCall) agents.expect((await loadAgent(module, name)).declaration);
    agents.on('wanted', call);
    const readAll = () => index.tasks.heads().forEach(onTask);
    index.on('task', onTask).on('recovery', readAll);
    if (!index.whyUnusable) readAll();
  }

  const all = Promise.all([introduce(), ...workers.map(({ started }) => started)]);
  return {
    started: Promise.race([all, sleep(START_TIMEOUT_MS, undefined, { ref: false })]),
    async stop() {
      waiting = [];
      await Promise.all(workers.map((worker) => worker.stop()));
    },
  };
}
