import type { Command } from 'commander';
import type { PendingApproval } from '../../schemas/api/approvals.ts';
import { describeApproval } from '../terminal/approval.ts';
import { print } from '../terminal/output.ts';
import { examples, type HubOptions, hubCommand, hubFor } from './command.ts';

export function addApprovals(program: Command): void {
  const group = program
    .command('approvals')
    .description('decide what agents may do')
    .addHelpText(
      'after',
      examples(
        'approvals list',
        'approvals approve 9f86d081884c',
        'approvals reject 9f86d081884c --note "wrong file"',
      ),
    );

  hubCommand(group, 'list', 'show each waiting call, exactly as it would be made').action(
    async (options: HubOptions) => {
      const list = await (await hubFor(options)).call<{ approvals: PendingApproval[] }>('GET', '/approvals');
      print(
        options,
        list,
        ({ approvals }) => approvals.map(describeApproval).join('\n\n') || 'Nothing waits for approval.',
      );
    },
  );

  for (const [verb, description] of Object.entries({
    approve: 'let the call be made',
    reject: 'refuse the call',
  })) {
    hubCommand(group, `${verb} <id>`, description)
      .option('--note <text>', 'a reason, for the record and the agent')
      .action(async (id: string, { note, ...options }: HubOptions & { note?: string }) => {
        const hub = await hubFor(options);
        const result = await hub.call<{ decision: string; trace_id: string }>(
          'POST',
          `/approvals/${encodeURIComponent(id)}/${verb}`,
          { note },
        );
        print(
          options,
          result,
          ({ decision, trace_id }) => `It is ${decision}, and trace ${trace_id} goes on.`,
        );
      });
  }
}
