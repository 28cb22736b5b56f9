import type { Command } from 'commander';
import type { DeadLetter } from '../../schemas/api/traces.ts';
import { counted } from '../../text/wording.ts';
import { print, shortTime, table } from '../terminal/output.ts';
import { examples, type HubOptions, hubCommand, hubFor } from './command.ts';

export function addDeadLetters(program: Command): void {
  const group = program.command('dead-letters').description('runs and replies that were given up');

  hubCommand(group, 'list', 'list them, with their reasons').action(async (options: HubOptions) => {
    const hub = await hubFor(options);
    const list = await hub.call<{ total: number; dead_letters: DeadLetter[] }>('GET', '/dead-letters');
    print(options, list, ({ total, dead_letters }) => {
      const rows = dead_letters.map(({ trace_id, time, task, reason }) => [
        trace_id,
        shortTime(time),
        task,
        reason,
      ]);
      return `${total > 0 ? `${table(['TRACE', 'TIME', 'TASK', 'REASON'], rows)}\n` : ''}${counted(total, 'dead letter')}.`;
    });
  });

  hubCommand(group, 'retry <trace>', 'try a trace\'s dead letters again, or "all"')
    .addHelpText(
      'after',
      examples('dead-letters retry 4bf92f3577b34da6a3ce929d0e0e4736', 'dead-letters retry all'),
    )
    .action(async (trace_id: string, options: HubOptions) => {
      const hub = await hubFor(options);
      const result = await hub.call<{ retried: number }>('POST', '/dead-letters/retry', { trace_id });
      print(options, result, ({ retried }) => `Trying ${counted(retried, 'dead letter')} again.`);
    });

  hubCommand(group, 'dismiss <trace>', 'give up a trace\'s dead letters for good, or "all"')
    .option('--note <text>', 'why, for the record')
    .addHelpText(
      'after',
      examples('dead-letters dismiss 4bf92f3577b34da6a3ce929d0e0e4736 --note "the issue was deleted"'),
    )
    .action(async (trace_id: string, options: HubOptions & { note?: string }) => {
      const hub = await hubFor(options);
      const body = { trace_id, note: options.note };
      const result = await hub.call<{ dismissed: number }>('POST', '/dead-letters/dismiss', body);
      print(options, result, ({ dismissed }) => `Dismissed ${counted(dismissed, 'dead letter')}.`);
    });
}
