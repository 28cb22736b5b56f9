import type { Command } from 'commander';
import { examples, hubFor } from './command.ts';

export function addLsp(program: Command): void {
  program
    .command('lsp')
    .description("show the review's findings, and a branch's CI failures, in any editor")
    .requiredOption('--stdio', 'speak the Language Server Protocol on standard input and output')
    .option('--clientProcessId <id>', 'end when this process does')
    // No default: an editor starts this in a workspace, whose signalbox.yaml could send the token anywhere.
    .option('-c, --config <file>', 'the config of a hub on this machine')
    .addHelpText(
      'after',
      `\nIt needs no hub. For CI failures, set SIGNALBOX_URL and SIGNALBOX_TOKEN, or give --config.\n${examples('lsp --stdio')}`,
    )
    .action(async ({ config = '' }: { config?: string }) => {
      const { serveEditor } = await import('../../editor/server/server.ts');
      const login = async () => (await hubFor({ config })).login;
      serveEditor(config || process.env.SIGNALBOX_URL ? login : undefined);
    });
}
