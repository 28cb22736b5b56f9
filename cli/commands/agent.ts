import type { Command } from 'commander';
import type { RunOptions } from '../agent-run.ts';
import type { TryOptions } from '../agent-try.ts';
import { print, printable } from '../terminal/output.ts';
import { type DataOptions, dataCommand, examples, type HubOptions, hubCommand, hubFor } from './command.ts';

const collect = (value: string, earlier: string[] = []) => [...earlier, value];

const withSource = (command: Command): Command =>
  command
    .option('--module <file>', 'an agent on the kit')
    .option('--url <url>', 'an MCP server on Streamable HTTP')
    .option('--env <name>', 'pass this variable on to the command', collect);

export function addAgent(program: Command): void {
  const group = program
    .command('agent')
    .description('run an agent on another machine, or try one on a saved webhook')
    .addHelpText(
      'after',
      examples(
        'agent try prometheus examples/alert.json --module examples/agents/on-the-kit.mjs',
        'agent credentials mine --out mine.json',
        'agent --credentials mine.json --module mine.mjs',
        'agent --credentials mine.json -- python3 agent.py',
      ),
    );

  withSource(group.command('run [command...]', { isDefault: true }))
    .description('run a replica of a remote agent; SIGTERM finishes the runs in hand')
    .requiredOption('--credentials <file>', 'from "signalbox agent credentials"')
    .option('--nats <url>', "the NATS server's address from here, if it differs")
    .action(async (command: string[], options: RunOptions) => {
      await (await import('../agent-run.ts')).runAgent({ ...options, command });
      process.exit();
    });

  hubCommand(group, 'credentials <name>', "print a remote agent's key and its own NATS login")
    .option('--out <file>', 'write them to a new file that only you can read')
    .action(async (name: string, options: HubOptions & { out?: string }) => {
      const { handOver, issueToAgent } = await import('../credentials.ts');
      await handOver(await issueToAgent(await hubFor(options), options.config, name), { name }, options);
    });

  withSource(
    dataCommand(group, 'try <sender> <file> [command...]', 'run an agent on a saved webhook, with no hub'),
  )
    .option('-H, --header <header>', "one of the webhook's headers", collect)
    .option('--tool <name>', "which of an MCP server's tools to call")
    .option('--repo <dir>', 'answer the repository tools from this repository')
    .option('--answers <file>', 'a JSON object with the result of each other tool')
    .action(async (sender: string, file: string, command: string[], options: TryOptions & DataOptions) => {
      const [{ tryAgent }, { renderPlain }, { composeReport }] = await Promise.all([
        import('../agent-try.ts'),
        import('../../adapters/kit/markup/plain.ts'),
        import('../../text/compose.ts'),
      ]);
      const outcome = await tryAgent(sender, file, { ...options, command });
      print(options, outcome, ({ report }) => printable(renderPlain(composeReport(report))));
    });
}
