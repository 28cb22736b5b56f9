import { type Command, InvalidArgumentError } from 'commander';
import type { Machines } from '../../schemas/api/machines.ts';
import { print, table } from '../terminal/output.ts';
import type { WorkerOptions } from '../worker.ts';
import { examples, type HubOptions, hubCommand, hubFor } from './command.ts';

function count(text: string): number {
  if (!/^[1-9]\d{0,3}$/.test(text)) throw new InvalidArgumentError('Give a whole number from 1 to 9999.');
  return Number(text);
}

const machinesTable = ({ hubs, workers }: Machines): string =>
  table(
    ['HOST', 'ROLE', 'WORK'],
    [
      ...hubs.map(({ host, leads, leaving, projects }) => [
        host,
        `hub${leads ? ', leading' : ''}${leaving ? ', leaving' : ''}`,
        projects.join(', '),
      ]),
      ...workers.map(({ host, pool, leaving, busy, slots }) => [
        host,
        `worker in ${pool}${leaving ? ', leaving' : ''}`,
        `${busy} of ${slots} slots`,
      ]),
    ],
  );

export function addWorker(program: Command): void {
  const group = program
    .command('worker')
    .description("run sandboxes on another machine, far from the hub's keys")
    .addHelpText(
      'after',
      examples(
        'worker credentials builders --out builders.json',
        'worker --credentials builders.json --slots 4',
        'worker list',
      ),
    );

  group
    .command('run', { isDefault: true })
    .description("take a pool's jobs; SIGTERM finishes those in hand")
    .requiredOption('--credentials <file>', 'from "signalbox worker credentials"')
    .option('--nats <url>', "the NATS server's address from here, if it differs")
    .option('--slots <count>', 'how many sandboxes to run at once', count, 1)
    .option('--data-dir <folder>', 'where installed dependencies are kept', './worker-data')
    .action(async (options: WorkerOptions) => {
      await (await import('../worker.ts')).runWorker(options);
      process.exit();
    });

  hubCommand(group, 'credentials <pool>', "print a pool's key and its own NATS login")
    .option('--out <file>', 'write them to a new file that only you can read')
    .action(async (pool: string, options: HubOptions & { out?: string }) => {
      const { handOver, issueToWorkers } = await import('../credentials.ts');
      await handOver(await issueToWorkers(await hubFor(options), options.config, pool), { pool }, options);
    });

  hubCommand(group, 'list', 'list the hubs and workers').action(async (options: HubOptions) => {
    print(options, await (await hubFor(options)).call<Machines>('GET', '/machines'), machinesTable);
  });
}
