import { readFile } from 'node:fs/promises';
import type { Command } from 'commander';
import type { Receipt } from '../../hub/pipeline/intake/receive.ts';
import { messageOf, Refused, UsageError } from '../../schemas/errors.ts';
import { awaitOutcome } from '../await-outcome.ts';
import type { HubClient } from '../hub-client.ts';
import { print } from '../terminal/output.ts';
import { examples, type HubOptions, hubCommand, hubFor } from './command.ts';

interface SendOptions extends HubOptions {
  header?: string[];
  wait: string;
}

async function post(hub: HubClient, target: string, file: string, options: SendOptions): Promise<Receipt> {
  const { loadConfig } = await import('../config/load.ts');
  const [name = ''] = target.split(/[/?]/);
  const secret = (await loadConfig(options.config)).config.connections[name]?.webhookSecret[0];
  if (!secret) throw new UsageError(`${options.config} has no connection "${name}" with a webhookSecret.`);
  const body = await readFile(file).catch((error: unknown) => {
    throw new UsageError(`Cannot read ${file}: ${messageOf(error)}`);
  });

  const headers = new Headers({ authorization: `Bearer ${secret}` });
  for (const header of options.header ?? []) {
    const [, field, value = ''] = header.match(/^([\w-]+):(.*)$/) ?? [];
    if (!field) throw new UsageError(`Write a header as "Name: value", not "${header}".`);
    headers.set(field, value);
  }
  const response = await fetch(`${hub.login.url}/hooks/${target}`, { method: 'POST', headers, body }).catch(
    () => {
      throw new UsageError(
        `No hub answers at ${new URL(hub.login.url).origin}. Start it with "signalbox serve".`,
      );
    },
  );
  const answer = (await response.json()) as Receipt | { error: string };
  if ('error' in answer) throw new Refused(`The hub answered ${response.status}: ${answer.error}`);
  return answer;
}

export function addSend(program: Command): void {
  hubCommand(program, 'send <connection> <file>', 'post a saved webhook, and wait for the outcome')
    .option('-H, --header <header>', 'add a header', (header, earlier: string[] = []) => [...earlier, header])
    .option('--wait <seconds>', 'how long to wait', '60')
    .addHelpText(
      'after',
      examples(
        'send alerts examples/alert.json',
        'send "ci/junit?job=shop/main&build=7" junit.xml',
        'send code opened.json -H "X-GitHub-Event: pull_request"',
      ),
    )
    .action(async (target: string, file: string, options: SendOptions) => {
      const hub = await hubFor(options);
      const receipt = await post(hub, target, file, options);
      if ('ignored' in receipt) return print(options, receipt, ({ ignored }) => `Ignored: ${ignored}`);

      const trace = await awaitOutcome(hub, receipt.trace_id, Number(options.wait));
      const { timeline } = await import('../terminal/timeline.ts');
      const note = receipt.duplicate ? 'The hub had this event already.\n\n' : '';
      print(options, { ...receipt, ...trace }, () => note + timeline(trace));
      if (trace.outcome === 'dead_letter' || trace.outcome === 'pending') process.exitCode = 1;
    });
}
