import { LARGEST_FILE } from '../../../schemas/tools/repository.ts';
import { records } from '../git.ts';
import type { Repository } from '../repository.ts';

const NEWLINE = Buffer.from('\n');
const FILE_HEADER = Buffer.from('diff --git ');

/** One file's part of a diff. Past the size limit, its lines are only counted. */
export interface Patch {
  lines: Buffer[];
  bytes: number;
}

export async function* patchesOf(output: AsyncIterable<Buffer>): AsyncGenerator<Patch> {
  let header: Buffer | undefined;
  let patch: Patch = { lines: [], bytes: 0 };
  for await (const batch of records(output, '\n', LARGEST_FILE)) {
    for (const line of batch) {
      const isHeader = line[0] === FILE_HEADER[0] && FILE_HEADER.equals(line.subarray(0, FILE_HEADER.length));
      // A file that becomes a symlink has two patches with one header.
      if (isHeader && !(header?.equals(line) && patch.lines[2]?.includes('deleted file mode'))) {
        if (header) yield patch;
        header = line;
        patch = { lines: [], bytes: 0 };
      }
      patch.bytes += line.length + 1;
      if (patch.bytes <= LARGEST_FILE) patch.lines.push(line, NEWLINE);
    }
  }
  if (header) yield patch;
}

/** Names are UTF-8, whatever the encoding of the contents. */
export function decodePatch(repository: Repository, { lines }: Patch): string {
  const bytes = Buffer.concat(lines);
  const firstHunk = bytes.indexOf('\n@@ ');
  if (firstHunk < 0) return bytes.toString();
  return bytes.toString('utf8', 0, firstHunk) + repository.decode(bytes.subarray(firstHunk));
}
