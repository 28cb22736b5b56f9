import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'libsql';
import { codeOf, UsageError } from '../schemas/errors.ts';

/**
 * Makes the data folder this process's alone, and gives the way to free it. Node.js has no file locks,
 * so SQLite takes one, which the system frees however the process ends.
 */
export function lockDataDir(dir: string): () => void {
  mkdirSync(dir, { recursive: true, mode: 0o700 });
  const lock = new Sqlite(join(dir, 'hub.lock'), { timeout: 2000 });
  try {
    // With no journal, taking the lock writes nothing, so it works on a full disk.
    lock.exec('PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE');
    return () => lock.close();
  } catch (error) {
    lock.close();
    if (!String(codeOf(error)).startsWith('SQLITE_BUSY')) throw error;
    throw new UsageError(`Another hub is using ${dir}. Stop it, or give this one its own dataDir.`);
  }
}
