import type { Command } from 'commander';
import type { KeyStatus } from '../../schemas/api/keys.ts';
import { counted } from '../../text/wording.ts';
import { print, table } from '../terminal/output.ts';
import { examples, type HubOptions, hubCommand, hubFor } from './command.ts';

function describe({ data_key, wrapping_key, stored, outdated }: KeyStatus): string {
  const rows = stored.map(({ wrapping_key, keys }) => [wrapping_key, String(keys)]);
  const lines = [
    `New records use the data key ${data_key}. New keys are wrapped by ${wrapping_key}.`,
    table(['WRAPPED BY', 'KEYS'], rows),
  ];
  if (outdated > 0) {
    lines.push(
      `${counted(outdated, 'key')} to move. Once every hub has ${wrapping_key}, run "signalbox keys rewrap".`,
    );
  }
  return lines.join('\n\n');
}

async function report(options: HubOptions, method: 'GET' | 'POST', path: string): Promise<void> {
  const hub = await hubFor(options);
  print(options, await hub.call<KeyStatus>(method, path), describe);
}

export function addKeys(program: Command): void {
  const group = program.command('keys').description('see and rotate the keys that encrypt the journal');

  hubCommand(group, 'status', 'tell which keys are in use').action((options: HubOptions) =>
    report(options, 'GET', '/keys'),
  );

  hubCommand(group, 'rotate', 'write new records with a new data key; old traces stay readable')
    .option('--wrapping', "instead add a wrapping key: a key file, or a version of Vault's key")
    .addHelpText('after', examples('keys rotate', 'keys rotate --wrapping'))
    .action((options: HubOptions & { wrapping?: boolean }) =>
      report(options, 'POST', options.wrapping ? '/keys/rotate-wrapping' : '/keys/rotate'),
    );

  hubCommand(group, 'rewrap', 'wrap every stored key with the newest wrapping key, or move them to Vault')
    .addHelpText('after', examples('keys rewrap'))
    .action((options: HubOptions) => report(options, 'POST', '/keys/rewrap'));
}
