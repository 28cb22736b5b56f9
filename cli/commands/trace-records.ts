import { rename, rm, writeFile } from 'node:fs/promises';
import type { Command } from 'commander';
import type { Erasure } from '../../schemas/api/audit.ts';
import { messageOf, UsageError } from '../../schemas/errors.ts';
import { counted } from '../../text/wording.ts';
import { print } from '../terminal/output.ts';
import { examples, type HubOptions, hubCommand, hubFor } from './command.ts';
import { EXAMPLE_ID } from './trace.ts';

/** A bundle holds the keys to its trace, so only its owner may read it. It appears whole or not at all. */
async function save(file: string, bundle: AsyncIterable<Buffer>): Promise<void> {
  const draft = `${file}.${process.pid}`;
  try {
    await writeFile(draft, bundle, { mode: 0o600 });
    await rename(draft, file);
  } catch (error) {
    await rm(draft, { force: true });
    throw new UsageError(`Cannot write ${file}: ${messageOf(error)}`);
  }
}

function describeErasure({ messages, quoted_by, also_erased, unreadable }: Erasure): string {
  const list = (heading: string, traces: string[]) =>
    traces.length > 0 ? [heading, ...traces.map((trace) => `  ${trace}`)] : [];
  return [
    `Erased ${counted(messages, 'message')}. Backups, bundles and posted replies are not touched.`,
    ...list('These traces quoted it, and were erased too:', also_erased),
    ...list('These traces still quote it. To erase them too, run this again with --quoting:', quoted_by),
    ...list('These traces are damaged, so whether they quote it is unknown:', unreadable),
  ].join('\n');
}

export function addExportAndErase(trace: Command): void {
  hubCommand(
    trace,
    'export <id>',
    'write a signed bundle that can be verified, shown and replayed with no hub',
  )
    .requiredOption('--out <file>', 'where to write it')
    .addHelpText('after', examples(`trace export ${EXAMPLE_ID} --out incident.json`))
    .action(async (id: string, options: HubOptions & { out: string }) => {
      const hub = await hubFor(options);
      await save(options.out, await hub.stream('POST', `/traces/${encodeURIComponent(id)}/export`));
      print(
        options,
        { trace_id: id, file: options.out },
        ({ file }) => `Wrote ${file}. Whoever has it can read this trace.`,
      );
    });

  hubCommand(trace, 'erase <id>', 'erase a trace for good, leaving a signed record of that')
    .option('--yes', 'do it')
    .option('--quoting', 'also erase the traces that quote it')
    .option('--reason <text>', 'kept in that record, so put nothing private in it')
    .addHelpText('after', examples(`trace erase ${EXAMPLE_ID} --yes --reason "request 118"`))
    .action(
      async (id: string, options: HubOptions & { yes?: boolean; quoting?: boolean; reason?: string }) => {
        const { yes, reason, quoting } = options;
        if (!yes) throw new UsageError('An erasure cannot be undone. Add --yes to go on.');
        const hub = await hubFor(options);
        const path = `/traces/${encodeURIComponent(id)}/erase`;
        print(options, await hub.call<Erasure>('POST', path, { reason, quoting }), describeErasure);
      },
    );
}
