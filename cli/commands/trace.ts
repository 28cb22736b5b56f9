import { existsSync } from 'node:fs';
import type { Command } from 'commander';
import type { Chain } from '../../schemas/api/chains.ts';
import type { TraceSummary, TraceView } from '../../schemas/api/traces.ts';
import { UsageError } from '../../schemas/errors.ts';
import { print, shortTime, table } from '../terminal/output.ts';
import { examples, type HubOptions, hubCommand, hubFor } from './command.ts';

export const EXAMPLE_ID = '4bf92f3577b34da6a3ce929d0e0e4736';

function traceTable(traces: TraceSummary[]): string {
  if (traces.length === 0) return 'No traces.';
  const rows = traces.map((trace) => [
    trace.trace_id,
    shortTime(trace.time),
    trace.project ?? '-',
    trace.type,
    trace.outcome,
    trace.title,
  ]);
  return table(['TRACE', 'TIME', 'PROJECT', 'TYPE', 'OUTCOME', 'TITLE'], rows);
}

/** Whether a command was given a bundle's file rather than a trace id. */
export function isBundle(idOrFile: string): boolean {
  if (/^[0-9a-f]{32}$/.test(idOrFile)) return false;
  if (existsSync(idOrFile)) return true;
  throw new UsageError(`"${idOrFile}" is neither a trace id (32 hexadecimal digits) nor a file.`);
}

export const withKey = (command: Command): Command =>
  command.option('--key <file>', "the hub's audit.pub, to verify a bundle with");

async function viewOf(idOrFile: string, options: HubOptions & { key?: string }) {
  if (!isBundle(idOrFile)) return (await hubFor(options)).call<TraceView>('GET', `/traces/${idOrFile}`);
  const bundles = await import('../bundle-file.ts');
  return bundles.viewOf(await bundles.readBundle(idOrFile, options.key));
}

export function addTraceReading(trace: Command): void {
  hubCommand(
    trace,
    'list [search]',
    'list traces, newest first; search by trace id, issue, PR, commit, build, job or URL',
  )
    .option('--project <name>', 'only this project')
    .option('--type <type>', 'only this type of event')
    .option('--outcome <outcome>', 'only those that ended so, such as dead_letter')
    .option('--limit <count>', 'how many', '50')
    .addHelpText('after', examples('trace list SHOP-12', 'trace list --project shop --outcome dead_letter'))
    .action(
      async (
        q: string | undefined,
        options: HubOptions & Record<'project' | 'type' | 'outcome' | 'limit', string>,
      ) => {
        const { project, type, outcome, limit } = options;
        const hub = await hubFor(options);
        const list = await hub.call<{ traces: TraceSummary[] }>('GET', '/traces', {
          q,
          project,
          type,
          outcome,
          limit,
        });
        print(options, list, ({ traces }) => traceTable(traces));
      },
    );

  withKey(hubCommand(trace, 'show <id-or-bundle>', 'show all that happened in a trace, and why'))
    .addHelpText('after', examples(`trace show ${EXAMPLE_ID}`, 'trace show incident.json --key audit.pub'))
    .action(async (idOrFile: string, options: HubOptions & { key?: string }) => {
      const view = await viewOf(idOrFile, options);
      print(options, view, options.json ? String : (await import('../terminal/timeline.ts')).timeline);
    });

  withKey(hubCommand(trace, 'snapshot <id-or-bundle>', "save an incident's metrics, for signalbox diagnose"))
    .requiredOption('--out <file>', 'where to write it; a name in .gz is packed')
    .option('--service <name>', 'of several alerts, the one on this service')
    .addHelpText('after', examples(`trace snapshot ${EXAMPLE_ID} --out incident.json.gz`))
    .action(
      async (idOrFile: string, options: HubOptions & { key?: string; out: string; service?: string }) => {
        const [{ records }, { snapshotIn }, { writeSnapshot }] = await Promise.all([
          viewOf(idOrFile, options),
          import('../../agents/incident/recorded.ts'),
          import('../snapshot-file.ts'),
        ]);
        const snapshot = await snapshotIn(records, options.service);
        await writeSnapshot(options.out, snapshot);
        print(
          options,
          { file: options.out, series: snapshot.series.length },
          ({ file, series }) => `Wrote ${series} series to ${file}.`,
        );
      },
    );

  hubCommand(trace, 'chain <start>', 'tell the story around a trace id, issue, PR, commit or build')
    .option('--project <name>', 'the project of the PR, commit or build')
    .addHelpText(
      'after',
      examples('trace chain SHOP-12', 'trace chain 34 --project shop', "trace chain 'shop/main#56'"),
    )
    .action(async (q: string, options: HubOptions & { project?: string }) => {
      const hub = await hubFor(options);
      const chain = await hub.call<Chain>('GET', '/chain', { q, project: options.project });
      print(options, chain, (await import('../terminal/chain.ts')).describeChain);
    });
}
