import { randomUUID } from 'node:crypto';
import { mkdir, open, readdir, rename, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import type { Readable, Writable } from 'node:stream';
import { LONGEST_COMMAND_MS } from '../../../schemas/config/sandbox.ts';
import { codeOf } from '../../../schemas/errors.ts';

/** Versions that no lock file pins move on, and so does the machine's toolchain. */
const LONGEST_KEPT_MS = 7 * 86_400_000;
const UNFINISHED = '.part';

function unlessMissing(error: unknown): undefined {
  if (codeOf(error) !== 'ENOENT') throw error;
}

/**
 * One project's installed dependencies, an archive for each key. The hub never unpacks one, and no command can write to one.
 * A file's modification time is when it was made, and its access time when it was last used.
 */
export class DependencyCache {
  constructor(
    readonly dir: string,
    private readonly mostBytes: number,
  ) {}

  /** The stream stays whole even if the archive is dropped meanwhile. */
  async read(key: string): Promise<Readable | undefined> {
    const file = await open(join(this.dir, key)).catch(unlessMissing);
    if (!file) return undefined;
    const { mtime } = await file.stat();
    if (Date.now() - mtime.getTime() > LONGEST_KEPT_MS) return file.close().then(() => undefined);
    await file.utimes(new Date(), mtime);
    return file.createReadStream({ highWaterMark: 2 ** 20 });
  }

  /** Keeps what `fill` writes, if it says that it is whole. */
  async write(key: string, fill: (archive: Writable) => Promise<boolean>): Promise<void> {
    await mkdir(this.dir, { recursive: true, mode: 0o700 });
    const unfinished = join(this.dir, randomUUID() + UNFINISHED);
    const archive = (await open(unfinished, 'wx')).createWriteStream({ flush: true });
    try {
      if (!(await fill(archive))) return;
      await this.#makeRoom((await stat(unfinished)).size);
      await rename(unfinished, join(this.dir, key));
    } finally {
      archive.destroy();
      await rm(unfinished, { force: true });
    }
  }

  /** The least recently used go first. */
  async #makeRoom(needed: number): Promise<void> {
    const files = [];
    for (const name of await readdir(this.dir)) {
      const path = join(this.dir, name);
      const facts = await stat(path).catch(unlessMissing);
      if (!facts) continue;
      const isUnfinished = name.endsWith(UNFINISHED);
      if (Date.now() - facts.mtimeMs > (isUnfinished ? 2 * LONGEST_COMMAND_MS : LONGEST_KEPT_MS))
        await rm(path, { force: true });
      else if (!isUnfinished) files.push({ path, size: facts.size, used: facts.atimeMs });
    }
    let total = needed;
    for (const { path, size } of files.sort((a, b) => b.used - a.used)) {
      total += size;
      if (total > this.mostBytes) await rm(path, { force: true });
    }
  }
}
