import { lstat, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { codeOf, Refused } from '../../../schemas/errors.ts';
import { uriOf } from '../paths.ts';
import type { Reader } from './changes.ts';

/** Windows drops a name's last dots and spaces, and also knows `.git` as `git~1`. */
const FORBIDDEN_NAME = /^(\.git|git~\d+)?[. ]*$|[\\:\p{Cc}]/iu;

function orMissing(error: unknown): undefined {
  if (codeOf(error) !== 'ENOENT') throw error;
}

/** A suggestion may name any path, and gets only those that lie in the working tree and pass through no link. */
async function fileAt(root: string, path: string): Promise<string> {
  let file = root;
  for (const name of path.split('/')) {
    file = join(file, name);
    if (FORBIDDEN_NAME.test(name) || (await lstat(file).catch(orMissing))?.isSymbolicLink())
      throw new Refused(`${JSON.stringify(path)} is no plain file of the repository`);
  }
  return file;
}

/** Reads a working tree, where an open buffer comes before the disk. */
export const readerOf =
  (root: string, bufferAt: (uri: string) => string | undefined): Reader =>
  async (path) => {
    const file = await fileAt(root, path);
    const uri = uriOf(file);
    const text = bufferAt(uri) ?? (await readFile(file, 'utf8').catch(orMissing))?.replace(/^\ufeff/, '');
    return { uri, text };
  };
