import { InvalidArgumentError, Option } from 'commander';

function known(label: string): string {
  try {
    return new TextDecoder(label).encoding;
  } catch {
    throw new InvalidArgumentError('Name one such as gbk, shift_jis or windows-1252.');
  }
}

export const encodingOption = (ofWhat: string): Option =>
  new Option('--encoding <name>', `of ${ofWhat}, if it is not UTF-8 and has no byte order mark`).argParser(
    known,
  );
