import { resolve } from 'node:path';
import type { UntypedHub } from '../agents/kit/agent.ts';
import { type LoadedAgent, loadAgent } from '../agents/kit/load.ts';
import type { RunAgent } from '../hub/audit/replay/rerun.ts';
import { redactor } from '../hub/policy/redact.ts';
import { Refused, UsageError } from '../schemas/errors.ts';
import { Event } from '../schemas/events.ts';
import { parseOr } from '../schemas/parse.ts';
import { Report } from '../schemas/report.ts';
import { builtInAgents } from './built-in-agents.ts';

/** As it would arrive over the bus. */
const throughJson = (value: unknown): unknown => JSON.parse(JSON.stringify(value ?? {}));

/**
 * Loads these agents into this process, for replay. A module is `FILE` or `NAME=FILE`, and stands before a built-in
 * agent of the same name. Code is only ever loaded from a file that the user names, never from a bundle.
 */
export async function loadLocalAgents(names: string[], modules: string[]): Promise<RunAgent> {
  const agents = new Map<string, LoadedAgent>();
  for (const module of modules) {
    const [, name, file = module] = /^([\w-]+)=(.+)$/.exec(module) ?? [];
    const agent = await loadAgent(
      resolve(file),
      name ?? (names.length === 1 && modules.length === 1 ? names[0] : undefined),
    );
    agents.set(agent.declaration.name, agent);
  }
  for (const name of names.filter((each) => !agents.has(each))) {
    const file = Object.hasOwn(builtInAgents, name) ? builtInAgents[name] : undefined;
    if (!file)
      throw new UsageError(`The agent "${name}" is not built in. Give its code with --module ${name}=FILE.`);
    agents.set(name, await loadAgent(file, name));
  }

  const redact = redactor([]);
  return async (name, { event, grant, call }) => {
    const agent = agents.get(name);
    if (!agent) throw new Refused(`the agent "${name}" is not loaded`);
    const attempt = new AbortController();
    const hub: UntypedHub = {
      signal: attempt.signal,
      has: (tool) => grant.supported.includes(tool),
      call: (tool, args) => call(tool, throughJson(args)),
    };

    let timer: NodeJS.Timeout | undefined;
    const late = new Promise<never>((_, reject) => {
      const { timeout_ms } = grant.limits;
      timer = setTimeout(
        () => reject(new Refused(`the agent did not answer within ${timeout_ms / 1000} s`)),
        timeout_ms,
      );
    });
    try {
      const answer = await Promise.race([agent.run(Event.parse(event), hub), late]);
      const report = parseOr(
        Report,
        throughJson(answer),
        (problems) => new Refused(`the report is not valid: ${problems}`),
      );
      return redact({ version: agent.declaration.version, report });
    } finally {
      clearTimeout(timer);
      attempt.abort();
    }
  };
}
