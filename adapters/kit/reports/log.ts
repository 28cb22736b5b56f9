import { decodeLossy } from '../../../text/decode.ts';
import { plainOutput } from './console.ts';

export const TAIL_BYTES = 2 * 1024 * 1024;
const NEWLINE = 0x0a;

function linesIn(bytes: Buffer): number {
  let lines = 0;
  for (let at = bytes.indexOf(NEWLINE); at >= 0; at = bytes.indexOf(NEWLINE, at + 1)) lines++;
  return lines;
}

/** The end of a console log. However long the log is, little more than twice the tail is ever in memory. */
export async function tailOf(
  log: Iterable<Buffer> | AsyncIterable<Buffer>,
  encoding?: string,
): Promise<{ text: string; first_line: number }> {
  let chunks: Buffer[] = [];
  let length = 0;
  let first_line = 1;

  const trim = () => {
    const all = Buffer.concat(chunks);
    const excess = all.length - TAIL_BYTES;
    // The tail begins with a whole line, unless one line fills it.
    const lineStart = excess > 0 ? all.subarray(0, -1).indexOf(NEWLINE, excess - 1) + 1 || excess : 0;
    first_line += linesIn(all.subarray(0, lineStart));
    const tail = all.subarray(lineStart);
    [chunks, length] = [[tail], tail.length];
    return tail;
  };

  for await (const chunk of log) {
    chunks.push(chunk);
    length += chunk.length;
    if (length > 2 * TAIL_BYTES) trim();
  }
  const text = plainOutput(decodeLossy(trim(), encoding));
  return { text, first_line };
}
