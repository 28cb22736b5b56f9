import type { Command } from 'commander';
import type { AgentStatus, RouteStatus } from '../../schemas/api/routes.ts';
import { counted } from '../../text/wording.ts';
import { print, table } from '../terminal/output.ts';
import { examples, type HubOptions, hubCommand, hubFor } from './command.ts';

function stateOf({ agent, paused, dry_run }: RouteStatus, agents: AgentStatus[]): string {
  const unpaused = agents.some(({ name, down }) => name === agent && down) ? 'agent down' : 'running';
  return [paused ? 'paused' : unpaused, dry_run && 'dry run'].filter(Boolean).join(', ');
}

async function change<Result>(id: string, action: string, options: HubOptions): Promise<Result> {
  return (await hubFor(options)).call('POST', `/routes/${encodeURIComponent(id)}/${action}`);
}

export function addRoute(program: Command): void {
  const group = program
    .command('route')
    .description('see, pause, resume and purge routes')
    .addHelpText(
      'after',
      examples('route list', 'route pause incident', 'route purge incident', 'route resume incident'),
    );

  hubCommand(group, 'list', 'list the routes, with their backlog').action(async (options: HubOptions) => {
    const list = await (await hubFor(options)).call<{ routes: RouteStatus[]; agents: AgentStatus[] }>(
      'GET',
      '/routes',
    );
    print(options, list, ({ routes, agents }) =>
      table(
        ['ROUTE', 'ON', 'AGENT', 'REPLY', 'STATE', 'PENDING'],
        routes.map((route) => [
          route.id,
          route.on.join(', '),
          route.agent,
          route.reply.join(', '),
          stateOf(route, agents),
          String(route.pending_runs + route.pending_replies),
        ]),
      ),
    );
  });

  hubCommand(
    group,
    'pause <route>',
    'go on accepting its events, but let their runs and replies wait',
  ).action(async (id: string, options: HubOptions) =>
    print(options, await change(id, 'pause', options), () => `Paused ${id}.`),
  );

  hubCommand(group, 'resume <route>', 'let a paused route go on').action(
    async (id: string, options: HubOptions) =>
      print(options, await change(id, 'resume', options), () => `Resumed ${id}.`),
  );

  hubCommand(
    group,
    'purge <route>',
    'skip its pending runs and replies; the events stay in the journal',
  ).action(async (id: string, options: HubOptions) =>
    print(
      options,
      await change<{ purged: number }>(id, 'purge', options),
      ({ purged }) => `Skipped ${counted(purged, 'pending task')} of ${id}.`,
    ),
  );
}
