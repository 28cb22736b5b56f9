import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { Declaration } from '../../schemas/declaration.ts';
import { messageOf, UsageError } from '../../schemas/errors.ts';
import type { Event } from '../../schemas/events.ts';
import { parseOr } from '../../schemas/parse.ts';
import { PROTOCOL } from '../../schemas/version.ts';
import type { Agent, UntypedHub } from './agent.ts';
import { runHub } from './checked.ts';
import { importModule } from './import-module.ts';

export interface LoadedAgent {
  declaration: Declaration;
  /** The hub checks what it gives. */
  run(event: Event, hub: UntypedHub): unknown;
}

const isAgent = (value: unknown): value is Agent =>
  value instanceof Object && 'run' in value && typeof value.run === 'function';

/** Loads a module whose default export comes from `defineAgent`. The name in the config wins over its own. */
export async function loadAgent(file: string, name?: string): Promise<LoadedAgent> {
  const { default: agent } = await importModule(resolve(file)).catch((error: unknown) => {
    throw new UsageError(`Could not load the agent in ${file}: ${messageOf(error)}`);
  });
  if (!isAgent(agent)) throw new UsageError(`${file} must "export default defineAgent({ … })".`);

  const declared = {
    name: name ?? agent.name,
    version:
      agent.version ??
      createHash('sha256')
        .update(await readFile(file))
        .digest('hex')
        .slice(0, 12),
    protocol: PROTOCOL,
    description: agent.description,
    handles: agent.handles,
    needs: agent.needs ?? [],
    constraints: agent.constraints ?? {},
  };
  return {
    declaration: parseOr(Declaration, declared, (problems) => new UsageError(`In ${file}, ${problems}`)),
    run: (event, hub) => agent.run(event, runHub(hub, declared.name, event)),
  };
}
