import { LRUCache } from 'lru-cache';
import type { z } from 'zod';
import type { StateTable } from '../../store/state/state.ts';

/** How long a hub may go on honouring what another hub has revoked. */
const FRESH_MS = 1000;

/** Reads a table at most once a second for each name. What is missing is not remembered. */
export class RecentReads<Schema extends z.ZodType<object>> {
  readonly #cache = new LRUCache<string, Promise<z.output<Schema> | undefined>>({
    max: 10_000,
    ttl: FRESH_MS,
  });

  constructor(private readonly table: StateTable<Schema>) {}

  async get(name: string): Promise<z.output<Schema> | undefined> {
    const known = this.#cache.get(name);
    if (known) return known;
    const read = this.table.get(name);
    this.#cache.set(name, read);
    const value = await read;
    if (!value) this.#cache.delete(name);
    return value;
  }

  async update(...[name, change]: Parameters<StateTable<Schema>['update']>): Promise<void> {
    await this.table.update(name, change);
    this.#cache.delete(name);
  }

  async delete(name: string): Promise<void> {
    await this.table.delete(name);
    this.#cache.delete(name);
  }
}
