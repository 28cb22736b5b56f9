import { existsSync } from 'node:fs';
import { open, rename, rm } from 'node:fs/promises';
import { pipeline } from 'node:stream/promises';
import type { Command } from 'commander';
import type { Completed } from '../../hub/audit/backup/complete.ts';
import { messageOf, UsageError } from '../../schemas/errors.ts';
import { counted } from '../../text/wording.ts';
import { print, shortTime } from '../terminal/output.ts';
import { progressBar } from '../terminal/progress.ts';
import { examples, type HubOptions, hubCommand, hubFor } from './command.ts';

const megabytes = (bytes: number) => `${(bytes / 1e6).toFixed(1)} MB`;

/** The file gets its name only once it has been read back whole. */
async function takeBackup(file: string, options: HubOptions) {
  if (existsSync(file)) throw new UsageError(`${file} exists already, and was left as it is.`);
  const [hub, { inspect }] = await Promise.all([
    hubFor(options),
    import('../../hub/audit/backup/archive.ts'),
  ]);
  const draft = `${file}.${process.pid}.partial`;
  const handle = await open(draft, 'wx', 0o600).catch((error: unknown) => {
    throw new UsageError(`Cannot write ${file}: ${messageOf(error)}`);
  });
  const output = handle.createWriteStream({ flush: true });
  const progress = progressBar('Backing up');
  const ticks = setInterval(() => progress.say(megabytes(output.bytesWritten)), 200);
  try {
    await pipeline(await hub.stream('POST', '/backup'), output);
    const { time, streams } = await inspect(draft);
    await rename(draft, file);
    return { file, time, bytes: output.bytesWritten, streams };
  } finally {
    clearInterval(ticks);
    progress.clear();
    await rm(draft, { force: true });
  }
}

function describeRestore({ time, known_until, revoked, erased, held }: Completed & { time: string }): string {
  const again = `${counted(revoked.length, 'revocation')} and ${counted(erased.length, 'erasure')}`;
  return [
    `Restored the backup of ${shortTime(time)}, and applied ${again} again.`,
    known_until
      ? `The record of those ends at ${shortTime(known_until)}. Repeat any that were made later.`
      : 'The record of those, beside the outside seal, is gone or older than the backup. Repeat any later erasures.',
    ...(held.length > 0
      ? [
          `These tokens may have been revoked, and wait for "signalbox token confirm NAME": ${held.join(', ')}.`,
        ]
      : []),
    'Start the hub, then run "signalbox audit verify".',
  ].join('\n');
}

export function addBackup(program: Command): void {
  hubCommand(program, 'backup <file>', 'copy the whole store, still encrypted, while the hub runs')
    .addHelpText('after', examples('backup /backups/signalbox-monday.backup'))
    .action(async (file: string, options: HubOptions) => {
      print(options, await takeBackup(file, options), ({ bytes, streams }) => {
        const messages = Object.values(streams).reduce((sum, count) => sum + count, 0);
        return `Wrote ${file}: ${counted(messages, 'message')}, ${megabytes(bytes)}. It cannot be read without your wrapping key, so keep that too, somewhere else.`;
      });
    });

  hubCommand(program, 'restore <file>', 'put a backup into an empty store, while no hub runs')
    .option('--replace', 'delete the store that is there, with all that is newer than the backup')
    .addHelpText('after', examples('restore /backups/signalbox-monday.backup'))
    .action(async (file: string, options: HubOptions & { replace?: boolean }) => {
      const { restore } = await import('../restore.ts');
      const progress = progressBar('Restoring');
      const { wrapped_root: _, ...restored } = await restore(file, options, progress.say).finally(
        progress.clear,
      );
      print(options, { file, ...restored }, describeRestore);
    });
}
