import { dirname, resolve } from 'node:path';
import { type Config, configFileWith } from '../../schemas/config/index.ts';
import { projectOf } from '../../schemas/config/project.ts';
import type { Connection } from '../../schemas/ports/adapter.ts';
import { connectAll, loadAdapters, projectSettingsOf } from './connections.ts';
import { expand } from './expand.ts';
import { ConfigSource } from './file.ts';
import { problemsOf, sayWhenMissing } from './problems.ts';
import { blameDefaults, withProjectDefaults } from './project-defaults.ts';
import { crossCheck } from './references.ts';

export interface LoadedConfig {
  config: Config;
  connections: Map<string, Connection>;
}

/** Reads and checks a config. Each problem is reported with its key and line. */
export async function loadConfig(file: string): Promise<LoadedConfig> {
  const source = await ConfigSource.read(file);
  const dir = dirname(resolve(file));
  const { value, secrets, problems } = expand(source.value, dir);
  if (problems.length > 0) throw source.errorFor(problems);

  const adapters = await loadAdapters(value, problems);
  const schema = configFileWith(projectSettingsOf(adapters, problems));
  // Without its adapter, a project's settings would be called unknown.
  if (problems.length > 0) throw source.errorFor(problems);

  const parsed = schema.safeParse(withProjectDefaults(value), sayWhenMissing);
  if (!parsed.success) throw source.errorFor(blameDefaults(problemsOf(parsed.error), value));
  const { dataDir, keys, projects } = parsed.data;
  const config: Config = {
    ...parsed.data,
    dir,
    secrets,
    dataDir: resolve(dir, dataDir),
    keys: { ...keys, dir: resolve(dir, keys.dir) },
    projects: new Map(
      Object.entries(projects).map(([name, project]) => [name, projectOf(name, project, adapters)]),
    ),
  };

  const connections = connectAll(config, adapters, problems);
  problems.push(...crossCheck(config));
  if (problems.length > 0) throw source.errorFor(problems);
  return { config, connections };
}
