import type { ConnectedConfig } from '../hub/policy/setup.ts';
import { openRepositories } from '../workspace/git/index.ts';
import { changeHandlers } from '../workspace/sandbox/index.ts';
import { loadConfig } from './config/load.ts';

/** Reads a config, and connects the adapters that it calls for. */
export async function loadSetup(configFile: string): Promise<ConnectedConfig> {
  const { config, connections } = await loadConfig(configFile);
  const repositories = openRepositories(config, connections);
  const tools = { ...repositories.tools, ...changeHandlers({ config, connections, repositories }) };
  return { config, connections, tools };
}
