import type { Command } from 'commander';
import type { Acceptance } from '../../hub/pipeline/intake/accept.ts';
import { awaitOutcome } from '../await-outcome.ts';
import { print } from '../terminal/output.ts';
import { examples, type HubOptions, hubCommand, hubFor } from './command.ts';

interface FixOptions extends HubOptions {
  agent?: string;
  wait: string;
}

export function addFix(program: Command): void {
  hubCommand(program, 'fix <trace>', "look for a patch that makes a failed build's tests pass")
    .option('--agent <name>', 'ask another agent that works on request')
    .option('--wait <seconds>', 'how long to wait', '600')
    .addHelpText(
      'after',
      examples(
        'fix 4bf92f3577b34da6a3ce929d0e0e4736',
        'fix 0af7651916cd43dd8448eb211c80319c --agent scaffold-pr',
      ),
    )
    .action(async (id: string, { agent, wait, ...options }: FixOptions) => {
      const hub = await hubFor(options);
      const { trace_id } = await hub.call<Acceptance>('POST', `/traces/${encodeURIComponent(id)}/fix`, {
        agent,
      });
      const trace = await awaitOutcome(hub, trace_id, Number(wait));
      const { timeline } = await import('../terminal/timeline.ts');
      const next =
        trace.outcome === 'waiting' ? '\n\nIt waits for a person: see "signalbox approvals list".' : '';
      print(options, trace, () => timeline(trace) + next);
      if (trace.outcome === 'dead_letter') process.exitCode = 1;
    });
}
