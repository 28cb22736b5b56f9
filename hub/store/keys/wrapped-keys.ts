import { randomBytes } from 'node:crypto';
import type { KvEntry } from '@nats-io/kv';
import { NotFound } from '../../../schemas/errors.ts';
import { KEY_BYTES } from '../format/cipher.ts';
import { type Bucket, keysOf } from '../jetstream/buckets.ts';
import { isConflict } from '../jetstream/conflict.ts';
import type { KeyWrapper } from './wrapper.ts';

export const ROOT = 'root';
export const dataKeyName = (id: string): string => `data.${id}`;

/** The keys as they lie in NATS. A key's wrapping may change, but the key under a name never does. */
export class WrappedKeys {
  constructor(
    private readonly store: Bucket,
    readonly wrapper: KeyWrapper,
  ) {}

  async unwrap(name: string): Promise<Buffer> {
    const stored = await this.store.bucket.get(name);
    if (stored?.operation !== 'PUT') throw new NotFound(`the key ${name} is missing from NATS`);
    return this.wrapper.unwrap(stored.string());
  }

  /** Of hubs that race to make a key, all get the first one. */
  async unwrapOrCreate(name: string): Promise<Buffer> {
    while (!(await this.store.bucket.get(name))) {
      const key = randomBytes(KEY_BYTES);
      if (await this.#put(name, key, 0)) return key;
    }
    return this.unwrap(name);
  }

  /** How many keys each wrapping key holds. */
  async census(): Promise<Map<string, number>> {
    const counts = new Map<string, number>();
    for await (const stored of this.#all()) {
      const name = await this.wrapper.nameOf(stored.string());
      counts.set(name, (counts.get(name) ?? 0) + 1);
    }
    return counts;
  }

  /** Moves each key to the current wrapping key in one write, so it can be cut short and run again. */
  async rewrap(): Promise<void> {
    const current = await this.wrapper.current();
    for await (const stored of this.#all()) {
      if ((await this.wrapper.nameOf(stored.string())) === current) continue;
      await this.#put(stored.key, await this.wrapper.unwrap(stored.string()), stored.revision);
    }
  }

  /** Returns false if another hub wrote first. */
  async #put(name: string, key: Buffer, revision: number): Promise<boolean> {
    const wrapped = await this.wrapper.wrap(key);
    // This will be the only copy, so see it open before relying on it.
    if (!key.equals(await this.wrapper.unwrap(wrapped))) throw new Error('a wrapped key came back changed');
    try {
      await this.store.bucket.put(name, wrapped, { previousSeq: revision });
      return true;
    } catch (error) {
      if (isConflict(error)) return false;
      throw error;
    }
  }

  /** The root comes first, so that a hub which lacks the new wrapping key finds that out at its start. */
  async *#all(): AsyncIterable<KvEntry> {
    for (const name of [ROOT, ...(await keysOf(this.store, dataKeyName('>')))]) {
      const stored = await this.store.bucket.get(name);
      if (stored?.operation === 'PUT') yield stored;
    }
  }
}
