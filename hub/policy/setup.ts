import type { Config } from '../../schemas/config/index.ts';
import type { Project } from '../../schemas/config/project.ts';
import type { Connection } from '../../schemas/ports/adapter.ts';
import type { ToolHandlers } from '../../schemas/ports/tools.ts';
import type { Kind, Names } from './names/names.ts';
import { type Redact, redactor } from './redact.ts';
import { type ProjectFinder, projectFinder } from './routing/projects.ts';
import { type Route, Routes } from './routing/routes.ts';

/** A config with its adapters connected. */
export interface ConnectedConfig {
  config: Config;
  connections: ReadonlyMap<string, Connection>;
  /** Those that belong to no connection, such as the repository's. */
  tools: ToolHandlers;
}

/** All that follows from the config. A reload replaces it whole. */
export interface Setup extends ConnectedConfig {
  redact: Redact;
  routes: Routes;
  findProject: ProjectFinder;
  names: Names;
  /** These three also take a name that is no longer in use, since accepted work keeps the names of its time. */
  project(name: string | undefined): Project | undefined;
  route(id: string): Route | undefined;
  connectionName(name: string): string;
}

export async function prepareSetup(parts: ConnectedConfig, names: Names): Promise<Setup> {
  const { config, connections } = parts;
  await names.learn(config);
  const routes = new Routes(config, [...config.projects.values()]);
  const routesById = new Map(routes.configured.map((route) => [route.id, route]));
  const among = (present: ReadonlyMap<string, unknown>, kind: Kind, name: string) =>
    present.has(name) ? name : (names.allOf(kind, name).find((each) => present.has(each)) ?? name);
  return {
    ...parts,
    redact: redactor(config.secrets),
    routes,
    findProject: projectFinder([...config.projects.values()]),
    names,
    project: (name = '') => config.projects.get(among(config.projects, 'projects', name)),
    route: (id) => routesById.get(among(routesById, 'routes', id)),
    connectionName: (name) => among(connections, 'connections', name),
  };
}
