import { randomBytes, randomUUID } from 'node:crypto';
import { link, mkdir, open, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { codeOf, messageOf, UsageError } from '../../../schemas/errors.ts';
import { decrypt, encrypt, KEY_BYTES } from '../format/cipher.ts';
import type { KeyWrapper } from './wrapper.ts';

const CONTEXT = 'signalbox key';
const FILE_NAME = /^master(?:\.(\d+))?\.key$/;

interface KeyFile {
  name: string;
  version: number;
}

/**
 * The wrapping keys in a folder: master.key, then master.2.key and so on. A file is never changed, so no crash can
 * lose a key. They are read at each use, which is rare, so a key that another hub has added is found.
 */
export class KeyFiles implements KeyWrapper {
  constructor(private readonly dir: string) {}

  /** Only for a new store: beside old data, a new key would hide that the real one is missing. */
  async createIfMissing(): Promise<void> {
    if ((await this.#list()).length === 0) await this.#create('master.key');
  }

  async wrap(key: Buffer): Promise<string> {
    return encrypt(await this.#read(await this.current()), key, CONTEXT).toString('base64');
  }

  async unwrap(wrapped: string): Promise<Buffer> {
    const opened = await this.#open(wrapped);
    if (opened) return opened.key;
    throw new UsageError(
      `${join(this.dir, await this.current())} is not the key that this journal was written with. Restore the right one; hubs that share NATS need the same key files.`,
    );
  }

  async current(): Promise<string> {
    return (await this.#newest()).name;
  }

  async nameOf(wrapped: string): Promise<string> {
    return (await this.#open(wrapped))?.name ?? 'a key file that is missing';
  }

  async rotate(): Promise<void> {
    await this.#create(`master.${(await this.#newest()).version + 1}.key`);
  }

  async #open(wrapped: string): Promise<{ name: string; key: Buffer } | undefined> {
    for (const { name } of await this.#list()) {
      const master = await this.#read(name);
      try {
        return { name, key: decrypt(master, Buffer.from(wrapped, 'base64'), CONTEXT) };
      } catch {
        // An older one may fit.
      }
    }
    return undefined;
  }

  async #newest(): Promise<KeyFile> {
    const [newest] = await this.#list();
    if (newest) return newest;
    throw new UsageError(
      `The journal is encrypted, but its key ${join(this.dir, 'master.key')} is missing. Restore it, or correct keys.dir.`,
    );
  }

  /** Newest first. */
  async #list(): Promise<KeyFile[]> {
    const names = await readdir(this.dir).catch((error: unknown) => {
      if (codeOf(error) === 'ENOENT') return [];
      throw new UsageError(`Cannot read keys.dir: ${messageOf(error)}`);
    });
    return names
      .filter((name) => FILE_NAME.test(name))
      .map((name) => ({ name, version: Number(FILE_NAME.exec(name)?.[1] ?? 1) }))
      .sort((a, b) => b.version - a.version);
  }

  async #read(name: string): Promise<Buffer> {
    const file = join(this.dir, name);
    const text = await readFile(file, 'utf8').catch((error: unknown) => {
      throw new UsageError(`Cannot read the key: ${messageOf(error)}`);
    });
    const key = Buffer.from(text.trim(), 'base64');
    if (key.length !== KEY_BYTES)
      throw new UsageError(`${file} is not a key: it must hold ${KEY_BYTES} random bytes in base64.`);
    return key;
  }

  async #create(name: string): Promise<void> {
    const draft = join(this.dir, `draft-${randomUUID()}`);
    try {
      await mkdir(this.dir, { recursive: true, mode: 0o700 });
      await writeFile(draft, `${randomBytes(KEY_BYTES).toString('base64')}\n`, { mode: 0o600, flush: true });
      // Unlike a rename, a link never replaces the key that another hub made at the same moment.
      await link(draft, join(this.dir, name)).finally(() => rm(draft));
      // Its name must outlast a power cut too, before anything depends on it.
      const folder = await open(this.dir);
      await folder.sync().finally(() => folder.close());
    } catch (error) {
      if (codeOf(error) === 'EEXIST' && (await this.#list()).length > 0) return;
      throw new UsageError(`Cannot make the key ${join(this.dir, name)}: ${messageOf(error)}`);
    }
  }
}
