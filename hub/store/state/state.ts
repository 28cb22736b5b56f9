import type { z } from 'zod';
import { decrypt, encrypt } from '../format/cipher.ts';
import { type Bucket, keysOf, placeOf } from '../jetstream/buckets.ts';
import { isConflict } from '../jetstream/conflict.ts';

/** One kind of state that must outlive the journal. Values are encrypted and bound to their names. */
export class StateTable<Schema extends z.ZodType> {
  constructor(
    private readonly store: Bucket & { key: Buffer },
    readonly table: string,
    private readonly schema: Schema,
  ) {}

  async get(name: string): Promise<z.output<Schema> | undefined> {
    return (await this.#read(name)).value;
  }

  /** Compare-and-set: `change` runs again if another hub wrote in between. */
  async update(
    name: string,
    change: (current: z.output<Schema> | undefined) => z.output<Schema>,
  ): Promise<z.output<Schema>> {
    for (;;) {
      const { value, revision } = await this.#read(name);
      const next = change(value);
      try {
        await this.#write(name, next, revision);
        return next;
      } catch (error) {
        if (!isConflict(error)) throw error;
      }
    }
  }

  /** For a value that has one writer. */
  set(name: string, value: z.output<Schema>): Promise<void> {
    return this.#write(name, value);
  }

  async delete(name: string): Promise<void> {
    await this.store.bucket.delete(this.#path(name));
  }

  async entries(): Promise<Map<string, z.output<Schema>>> {
    const entries = new Map<string, z.output<Schema>>();
    for (const path of await keysOf(this.store, this.#path('>'))) {
      const name = path.slice(this.table.length + 1);
      const value = await this.get(name);
      if (value !== undefined) entries.set(name, value);
    }
    return entries;
  }

  /** Changes whenever any of its values does. */
  async version(): Promise<number> {
    const { stream, filter } = await this.#place();
    return (await this.store.manager.streams.getMessage(stream, { last_by_subj: filter }))?.seq ?? 0;
  }

  /** Drops what was last written at or before a `version`. Unlike `delete`, it leaves no marker behind. */
  async forgetThrough(last: number): Promise<void> {
    if (last === 0) return;
    const { stream, filter } = await this.#place();
    await this.store.manager.streams.purge(stream, { filter, seq: last + 1 });
  }

  async #place(): Promise<{ stream: string; filter: string }> {
    const { stream, prefix } = await placeOf(this.store.bucket);
    return { stream, filter: prefix + this.#path('>') };
  }

  #path(name: string): string {
    return `${this.table}.${name}`;
  }

  async #write(name: string, value: z.output<Schema>, previousSeq?: number): Promise<void> {
    const path = this.#path(name);
    const sealed = encrypt(this.store.key, Buffer.from(JSON.stringify(value)), path);
    await this.store.bucket.put(path, sealed, { previousSeq });
  }

  async #read(name: string): Promise<{ value?: z.output<Schema>; revision: number }> {
    const entry = await this.store.bucket.get(this.#path(name));
    if (entry?.operation !== 'PUT') return { revision: entry?.revision ?? 0 };
    const json = decrypt(this.store.key, entry.value, this.#path(name)).toString();
    return { value: this.schema.parse(JSON.parse(json)), revision: entry.revision };
  }
}

export class State {
  constructor(private readonly store: Bucket & { key: Buffer }) {}

  /** Names become NATS subjects, so anything from a user must be hashed first. */
  table<Schema extends z.ZodType>(name: string, schema: Schema): StateTable<Schema> {
    return new StateTable(this.store, name, schema);
  }
}
