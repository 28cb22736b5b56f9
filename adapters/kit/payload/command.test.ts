import { expect, test } from 'vitest';
import { readCommand } from './command.ts';

test.each([
  ['/signalbox mute', 'mute', ''],
  ['\ufeff\r\n /Signalbox\u00a0ALLOW  4f2a9c1 \r\n', 'allow', '4f2a9c1'],
  ['/signalbox fix keep the API\r\nand add a test', 'fix', 'keep the API\nand add a test'],
  ['/signalbox', 'help', ''],
])('reads %j as a command', (comment, name, argument) => {
  expect(readCommand(comment)).toEqual({ name, argument });
});

test.each(['', 'try /signalbox mute', '> /signalbox mute', '`/signalbox mute`', '/signalboxes mute'])(
  'finds no command in %j',
  (comment) => expect(readCommand(comment)).toBeUndefined(),
);
