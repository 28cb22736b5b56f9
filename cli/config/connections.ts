import { z } from 'zod';
import { redactor } from '../../hub/policy/redact.ts';
import type { Config } from '../../schemas/config/index.ts';
import { ProjectSettings } from '../../schemas/config/project.ts';
import { messageOf } from '../../schemas/errors.ts';
import type { Adapter, Connection } from '../../schemas/ports/adapter.ts';
import { kitLog } from '../../text/log.ts';
import { adapters, builtInProjectSettings } from '../adapters.ts';
import type { Problem } from './file.ts';
import { problemsOf, sayWhenMissing } from './problems.ts';

/** By the connection's name. */
export type Adapters = ReadonlyMap<string, Adapter>;

/** Adapters add to the config's schema, so they are found before it is checked. What is wrong here, that check names. */
const Wanted = z
  .object({
    connections: z.record(z.string(), z.object({ type: z.string(), module: z.string() }).partial().catch({})),
  })
  .catch({ connections: {} });

async function builtIn(type: string): Promise<Adapter> {
  const load = Object.hasOwn(adapters, type) ? adapters[type] : undefined;
  if (!load) throw new Error(`choose from ${Object.keys(adapters).join(', ')}, or name a module instead`);
  return (await load()).default;
}

export async function loadAdapters(file: unknown, problems: Problem[]): Promise<Adapters> {
  const loaded = new Map<string, Adapter>();
  for (const [name, { type, module }] of Object.entries(Wanted.parse(file).connections)) {
    try {
      if (module) loaded.set(name, await (await import('./adapter-module.ts')).loadAdapterModule(module));
      else if (type !== undefined) loaded.set(name, await builtIn(type));
    } catch (error) {
      problems.push({ path: ['connections', name, module ? 'module' : 'type'], message: messageOf(error) });
    }
  }
  return loaded;
}

/** All that adapters add to a project. Connections of one adapter share its settings. */
export function projectSettingsOf(loaded: Adapters, problems: Problem[]): z.ZodRawShape {
  const shape: Record<string, z.core.$ZodType> = { ...builtInProjectSettings };
  for (const [name, { projects }] of loaded) {
    for (const [setting, schema] of Object.entries(projects?.settings ?? {})) {
      const isTaken =
        setting in ProjectSettings.shape ||
        ['name', 'claims'].includes(setting) ||
        (shape[setting] ?? schema) !== schema;
      if (isTaken)
        problems.push({
          path: ['connections', name],
          message: `its adapter adds "${setting}" to projects, which have that already`,
        });
      else shape[setting] = schema;
    }
  }
  return shape;
}

export function connectAll(config: Config, loaded: Adapters, problems: Problem[]): Map<string, Connection> {
  const connections = new Map<string, Connection>();
  const redact = redactor(config.secrets);
  for (const [name, { type: _type, module: _module, webhookSecret: _secret, ...own }] of Object.entries(
    config.connections,
  )) {
    const adapter = loaded.get(name);
    if (!adapter) continue;
    const path = ['connections', name];
    const settings = adapter.settings.safeParse(own, sayWhenMissing);
    if (!settings.success) {
      problems.push(...problemsOf(settings.error, path));
      continue;
    }
    try {
      const connection = adapter.connect(settings.data, {
        name,
        log: kitLog({ connection: name }, config.logLevel, redact),
      });
      if (connection instanceof Promise) throw new Error('connect must not be async');
      if (connection.ownTools && Object.hasOwn(config.mounts, name))
        throw new Error("a mount has this name too, so their tools' names would clash");
      connections.set(name, connection);
    } catch (error) {
      problems.push({ path, message: redact(messageOf(error)) });
    }
  }
  return connections;
}
