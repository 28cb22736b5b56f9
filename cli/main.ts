#!/usr/bin/env node
import { CommanderError } from 'commander';
import { codeOf, messageOf, UsageError } from '../schemas/errors.ts';
import { program } from './program.ts';
import { printable } from './terminal/output.ts';

// A reader such as `head` has simply seen enough.
process.stdout.on('error', (error) => process.exit(codeOf(error) === 'EPIPE' ? 0 : 1));

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) process.exit(error.exitCode === 0 ? 0 : 2);
  console.error(printable(messageOf(error)));
  process.exit(error instanceof UsageError ? 2 : 1);
}
