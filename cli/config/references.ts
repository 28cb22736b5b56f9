import { existsSync } from 'node:fs';
import { relative } from 'node:path';
import type { Config } from '../../schemas/config/index.ts';
import { ORIGIN } from '../../schemas/config/route.ts';
import { builtInAgents } from '../built-in-agents.ts';
import type { Problem } from './file.ts';

/** What no single setting shows: names that point nowhere, and settings that undo each other. */
export function* crossCheck(config: Config): Iterable<Problem> {
  const connections = Object.keys(config.connections);
  const agents = Object.keys({ ...builtInAgents, ...config.agents });
  function* known(
    kind: string,
    names: string[],
    name: string | undefined,
    path: PropertyKey[],
  ): Iterable<Problem> {
    if (name === undefined || names.includes(name)) return;
    yield {
      path,
      message: `there is no ${kind} "${name}"${names.length > 0 ? `; choose from ${names.join(', ')}` : ''}`,
    };
  }

  if (!/^\.\.(\/|$)/.test(relative(config.dataDir, config.keys.dir))) {
    yield {
      path: ['keys', 'dir'],
      message: 'must lie outside dataDir, or a copy of the data would hold its own key',
    };
  }
  if (connections.includes(ORIGIN))
    yield { path: ['connections', ORIGIN], message: 'this name has a meaning in routes; choose another' };

  for (const [name, { repo, incidentsTo, gate, sandbox }] of config.projects) {
    yield* known('connection', connections, repo?.forge, ['projects', name, 'repo', 'forge']);
    if (repo?.forge && !repo.name)
      yield { path: ['projects', name, 'repo'], message: 'with a forge, it needs its name there too' };
    if (gate && !repo?.forge)
      yield {
        path: ['projects', name, 'gate'],
        message: 'it needs repo.forge and repo.name to set statuses on',
      };
    yield* known('connection', connections, gate?.quarantine.ticketsTo, [
      'projects',
      name,
      'gate',
      'quarantine',
      'ticketsTo',
    ]);
    yield* known('pool', Object.keys(config.workers), sandbox?.runOn, ['projects', name, 'sandbox', 'runOn']);
    for (const target of incidentsTo)
      yield* known('connection', connections, target, ['projects', name, 'incidentsTo']);
  }

  for (const [name, { module }] of Object.entries(config.agents)) {
    if (module && !existsSync(module))
      yield { path: ['agents', name, 'module'], message: `there is no file ${module}` };
  }

  const ids = new Set(agents);
  for (const [index, { id, agent, reply }] of config.routes.entries()) {
    yield* known('agent', agents, agent, ['routes', index, 'agent']);
    for (const target of reply)
      yield* known('connection', [ORIGIN, ...connections], target, ['routes', index, 'reply']);
    if (id && ids.has(id))
      yield { path: ['routes', index, 'id'], message: 'an agent or another route has this name already' };
    if (id) ids.add(id);
  }
}
