import { once } from 'node:events';
import { createInterface } from 'node:readline';
import type { Command } from 'commander';
import type { AuditStatus, Verification, VerifyLine } from '../../schemas/api/audit.ts';
import { messageOf, Refused, Unavailable, UsageError } from '../../schemas/errors.ts';
import { counted } from '../../text/wording.ts';
import { paint, print, printable, shortTime } from '../terminal/output.ts';
import { progressBar } from '../terminal/progress.ts';
import { describeVerification } from '../terminal/verification.ts';
import { examples, type HubOptions, hubCommand, hubFor } from './command.ts';
import { withKey } from './trace.ts';
import { addExportAndErase } from './trace-records.ts';
import { addReplay } from './trace-replay.ts';

type VerifyOptions = HubOptions & { key?: string; seal?: string };

/** Fails if the stream is cut, or ends in an error. */
async function* linesOf(response: NodeJS.ReadableStream & { complete: boolean }): AsyncGenerator<string> {
  const lines = createInterface({ input: response });
  for await (const line of lines) {
    if (line.startsWith('{"error":')) throw new Unavailable(JSON.parse(line).error);
    yield line;
  }
  if (!response.complete) throw new Unavailable('The hub stopped answering.');
}

async function verifyJournal(options: VerifyOptions): Promise<Verification> {
  if (options.key)
    throw new UsageError(
      '--key is for a bundle. To hold the journal against a seal that you kept, use --seal.',
    );
  const seal = options.seal && (await (await import('../bundle-file.ts')).readText(options.seal));
  const hub = await hubFor(options);
  const bar = progressBar('Verifying');
  try {
    for await (const text of linesOf(await hub.stream('POST', '/audit/verify', { seal }))) {
      const line: VerifyLine = JSON.parse(text);
      if ('progress' in line) bar.show(line.progress.done, line.progress.total);
      if ('result' in line) return line.result;
    }
  } finally {
    bar.clear();
  }
  throw new Unavailable('The hub gave no result.');
}

async function verifyBundle(file: string, options: VerifyOptions): Promise<boolean> {
  if (!options.key)
    throw new UsageError("Add --key with the hub's audit.pub, which you got apart from the bundle.");
  try {
    const { trace_id, exported, key, records, seals } = await (await import('../bundle-file.ts')).readBundle(
      file,
      options.key,
    );
    print(options, { ok: true, trace_id, exported, key, records: records.length, seals }, () =>
      [
        `Trace ${trace_id}: ${counted(records.length, 'record')} under ${counted(seals, 'seal')} by the key ${key}.`,
        `Exported by ${printable(exported.user)} at ${shortTime(exported.time)}.`,
        paint('green', 'The bundle is intact.'),
      ].join('\n'),
    );
    return true;
  } catch (error) {
    if (!(error instanceof Refused)) throw error;
    print(options, { ok: false, error: messageOf(error) }, (failure) =>
      paint('red', printable(failure.error)),
    );
    return false;
  }
}

export function addAudit(program: Command, trace: Command): void {
  addReplay(trace);
  addExportAndErase(trace);
  const audit = program.command('audit').description('prove that the journal is whole, and feed a SIEM');

  withKey(hubCommand(audit, 'verify [bundle]', 'check the whole journal, or a bundle with no hub'))
    .option('--seal <file>', 'a seal that you kept, which the journal must still have')
    .addHelpText('after', examples('audit verify', 'audit verify incident.json --key audit.pub'))
    .action(async (bundle: string | undefined, options: VerifyOptions) => {
      if (bundle) {
        process.exitCode = (await verifyBundle(bundle, options)) ? 0 : 1;
        return;
      }
      const verification = await verifyJournal(options);
      print(options, verification, describeVerification);
      process.exitCode = verification.ok ? 0 : 1;
    });

  hubCommand(audit, 'seal', 'print the latest seal, to keep where the hub cannot reach it')
    .addHelpText('after', examples('audit seal > march.seal', 'audit verify --seal march.seal'))
    .action(async (options: HubOptions) => {
      const { latest_seal } = await (await hubFor(options)).call<AuditStatus>('GET', '/audit');
      if (!latest_seal) throw new Refused('There is no seal yet.');
      print(options, latest_seal, ({ text }) => text);
    });

  hubCommand(
    audit,
    'confirm-clock',
    "after a long stop, say that the hub's date is right, so that old traces expire",
  )
    .option('--yes', 'do it')
    .addHelpText('after', examples('audit confirm-clock', 'audit confirm-clock --yes'))
    .action(async (options: HubOptions & { yes?: boolean }) => {
      const hub = await hubFor(options);
      const { time, retention_days } = await hub.call<AuditStatus>('GET', '/audit');
      const cutoff = shortTime(new Date(Date.parse(time) - retention_days * 86_400_000).toISOString());
      const effect = `traces from before ${cutoff} expire for good`;
      if (!options.yes)
        throw new UsageError(
          `The hub's clock says ${shortTime(time)}. If that is right, add --yes: ${effect}.`,
        );
      const answer = await hub.call('POST', '/audit/confirm-clock', { time: new Date().toISOString() });
      print(options, answer, () => `Confirmed: ${effect}.`);
    });

  hubCommand(audit, 'stream', "print a period's records as JSON Lines, metadata only unless asked")
    .requiredOption('--since <when>', 'such as 1d, 2026-03-01 or 2026-03-01T09:00:00Z')
    .option('--until <when>', 'up to just before then; now, unless set')
    .option('--content', 'include each whole record, with its payloads')
    .addHelpText('after', examples('audit stream --since 2026-03-01 --until 2026-03-02'))
    .action(async (options: HubOptions & { since: string; until?: string; content?: boolean }) => {
      const { since, until, content } = options;
      const hub = await hubFor(options);
      for await (const line of linesOf(await hub.stream('GET', '/audit/records', { since, until, content })))
        if (!process.stdout.write(`${line}\n`)) await once(process.stdout, 'drain');
    });
}
