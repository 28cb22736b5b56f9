import type { ConnectedConfig } from '../hub/policy/setup.ts';
import { Unavailable } from '../schemas/errors.ts';
import type { Workers } from '../schemas/ports/workers.ts';
import { openRepositories } from '../workspace/git/index.ts';
import { changeHandlers } from '../workspace/sandbox/index.ts';
import { loadConfig } from './config/load.ts';

const noWorkers: Workers = () => Promise.reject(new Unavailable('only a running hub reaches its workers'));

/** Reads a config, and connects the adapters that it calls for. */
export async function loadSetup(configFile: string, workers = noWorkers): Promise<ConnectedConfig> {
  const { config, connections } = await loadConfig(configFile);
  const repositories = openRepositories(config, connections);
  const tools = { ...repositories.tools, ...changeHandlers({ config, connections, repositories, workers }) };
  return { config, connections, tools };
}
