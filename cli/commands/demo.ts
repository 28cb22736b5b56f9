import type { Command } from 'commander';
import type { DemoOptions } from '../demo/demo.ts';
import { stopSignal } from '../stop-signal.ts';
import { dataCommand } from './command.ts';

export function addDemo(program: Command): void {
  dataCommand(program, 'demo', 'see the agents at work on a sample repository; nothing leaves this machine')
    .option('--once', 'print the reports with their trace ids, and exit')
    .action(async (options: DemoOptions) => {
      const stopped = stopSignal();
      const { runDemo } = await import('../demo/demo.ts');
      await runDemo(options, stopped);
    });
}
