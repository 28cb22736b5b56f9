import type { Command } from '../../../schemas/ports/receive.ts';

const COMMAND = /^\/signalbox(?![^\s])[^\S\r\n]*(\S*)/i;

/** What a comment asks of us, if it begins with `/signalbox`. The argument is all that follows the name. */
export function readCommand(comment: string): Pick<Command, 'name' | 'argument'> | undefined {
  const text = comment.trim();
  const [start, name] = COMMAND.exec(text) ?? [];
  if (start === undefined) return undefined;
  const argument = text.slice(start.length).trim().replaceAll('\r\n', '\n');
  return { name: name?.toLowerCase() || 'help', argument };
}
