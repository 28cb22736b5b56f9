import type { Logger } from 'pino';
import type { MountSettings } from '../../../../schemas/config/mounts.ts';
import type { Project } from '../../../../schemas/config/project.ts';
import { messageOf, Refused } from '../../../../schemas/errors.ts';
import type { Check } from '../../../../schemas/ports/adapter.ts';
import type { ToolContract } from '../../../../schemas/tools/contract.ts';
import { MountedArguments, MountedResult } from '../../../../schemas/tools/mounted.ts';
import { counted } from '../../../../text/wording.ts';
import { type Principal, sees } from '../../../policy/access/principal.ts';
import type { Setup } from '../../../policy/setup.ts';
import type { Background } from '../../../queue/background.ts';
import { MountedServer } from './mounted-server.ts';
import type { Toolbox } from './toolbox.ts';

interface Parts {
  setup: Setup;
  log: Logger;
  toolbox: Toolbox;
}

function mount({ toolbox, setup }: Pick<Parts, 'setup' | 'toolbox'>, name: string, settings: MountSettings) {
  const server = new MountedServer(settings, setup.config.dir);
  const reach: Principal = { name, role: 'viewer', projects: settings.projects };
  function requireScope(project: Project | undefined): void {
    if (!sees(reach, project?.name))
      throw new Refused(`the mount "${name}" is not open to ${project?.name ?? 'events of no project'}`);
  }

  for (const tool of settings.allow) {
    // What a server says of its own tools is a hint, so only the config can spare one the approval.
    const writes = !settings.readOnly.includes(tool);
    const contract: ToolContract = {
      description: `${tool} of the mount ${name}`,
      input: MountedArguments.superRefine((args, context) => {
        const message = server.faultIn(tool, args);
        if (message) context.addIssue({ code: 'custom', message });
      }),
      output: MountedResult,
      writes,
      approval(_args, project) {
        requireScope(project);
        return writes
          ? `${name}.${tool} is not configured as read-only, so it may change something.`
          : undefined;
      },
      timeoutMs: settings.timeout,
      callsPerMinute: settings.callsPerMinute,
    };
    toolbox.mount(`${name}.${tool}`, contract, async (args, scope) => {
      requireScope(scope.project);
      return server.call(tool, MountedArguments.parse(args), scope);
    });
  }

  async function check(): Promise<Check> {
    const subject = `mount ${name}`;
    try {
      const offered = (await server.connect()).tools.map((tool) => tool.name);
      const missing = settings.allow.filter((tool) => !offered.includes(tool));
      const detail =
        missing.length > 0
          ? `it has no ${missing.join(', ')}; choose from ${offered.join(', ')}`
          : `${settings.allow.length} of its ${counted(offered.length, 'tool')} allowed`;
      return { subject, ok: missing.length === 0, detail };
    } catch (error) {
      return { subject, ok: false, detail: setup.redact(messageOf(error)) };
    }
  }
  return { check, close: () => server.close() };
}

/** Other MCP servers' tools, as capabilities of the broker. */
export function mounts(parts: Parts): Background {
  const all = Object.entries(parts.setup.config.mounts).map(([name, settings]) =>
    mount(parts, name, settings),
  );
  const checks = () => Promise.all(all.map(({ check }) => check()));
  return {
    checks,
    /** It connects early, so that wrong arguments are refused before a person is asked. */
    start(stopping) {
      void checks().then((found) => {
        for (const { subject, detail } of found.filter(({ ok }) => !ok && !stopping.aborted))
          parts.log.error({ subject, reason: detail }, 'A mount has a problem');
      });
    },
    async close() {
      await Promise.all(all.map(({ close }) => close()));
    },
  };
}
