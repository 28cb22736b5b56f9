import { createHmac } from 'node:crypto';
import type { KV } from '@nats-io/kv';
import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import type { KeySettings } from '../../../schemas/config/keys.ts';
import { messageOf, NotFound, Unavailable, UsageError } from '../../../schemas/errors.ts';
import { deriveKey } from '../format/cipher.ts';
import type { Bucket } from '../jetstream/buckets.ts';
import type { Store } from '../jetstream/store.ts';
import { State, type StateTable } from '../state/state.ts';
import { openWrapper } from './open-wrapper.ts';
import { dataKeyName, ROOT, WrappedKeys } from './wrapped-keys.ts';

const DAY_MS = 86_400_000;
const ROTATIONS = 'count';

const today = () => Math.floor(Date.now() / DAY_MS);

const traceKeyOf = (dataKey: Buffer, trace: string) => deriveKey(dataKey, `trace ${trace}`);

/** The UTC date and, once there has been a rotation by hand, how many. So hubs agree on it without asking. */
function keyIdOf(day: number, rotations: number): string {
  const date = new Date(day * DAY_MS).toISOString().slice(0, 10);
  return rotations === 0 ? date : `${date}.${rotations}`;
}

/** The permanent root key, and a data key for each day. Both lie wrapped in NATS. */
export class Keyring {
  readonly #root: Buffer;
  readonly #hashKey: Buffer;
  readonly #dataKeys: LRUCache<string, Buffer, 'read' | 'write'>;
  readonly #storedRotations: StateTable<z.ZodInt>;
  #rotations = 0;
  #current: { id: string; day: number; rotations: number } | undefined;

  private constructor(
    store: Bucket,
    readonly stored: WrappedKeys,
    root: Buffer,
  ) {
    this.#root = root;
    this.#hashKey = this.derive('hashes');
    this.#storedRotations = new State({ ...store, key: this.derive('rotations') }).table(
      'rotations',
      z.int(),
    );
    this.#dataKeys = new LRUCache({
      max: 2000,
      ignoreFetchAbort: true,
      fetchMethod: (id, _stale, { context }) =>
        context === 'write' ? stored.unwrapOrCreate(dataKeyName(id)) : stored.unwrap(dataKeyName(id)),
    });
  }

  /** Fails, and changes nothing in the store, unless the configured key is this store's. */
  static async open(
    bucket: KV,
    settings: KeySettings,
    { hasRecords, manager }: Pick<Store, 'hasRecords' | 'manager'>,
  ): Promise<Keyring> {
    const isNewStore = !(await bucket.get(ROOT));
    if (isNewStore && hasRecords) {
      throw new UsageError(
        'NATS holds a journal but not its wrapped keys. Restore the whole store from a backup.',
      );
    }
    const store = { bucket, manager };
    const stored = new WrappedKeys(store, await openWrapper(settings, { isNewStore }));
    const keyring = new Keyring(store, stored, await stored.unwrapOrCreate(ROOT));
    await keyring.refresh();
    return keyring;
  }

  /** A key that never changes, for one purpose. */
  derive(purpose: string): Buffer {
    return deriveKey(this.#root, purpose);
  }

  /** 32 hexadecimal digits that stand for a value without giving it away. Trace ids are made this way. */
  hash(...parts: (string | number | string[])[]): string {
    return createHmac('sha256', this.#hashKey)
      .update(JSON.stringify(parts.flat()))
      .digest('hex')
      .slice(0, 32);
  }

  /** The id of the data key that new records are written with. Fails with `Unavailable` if it cannot be had. */
  async currentKeyId(): Promise<string> {
    const day = today();
    const rotations = this.#rotations;
    if (this.#current?.day === day && this.#current.rotations === rotations) return this.#current.id;

    const id = keyIdOf(day, rotations);
    await this.#dataKeys.forceFetch(id, { context: 'write' }).catch(unavailable(id));
    this.#current = { id, day, rotations };
    return id;
  }

  /** Opens one trace's records and no others, so it can be handed to an auditor. */
  async traceKey(keyId: string, trace: string): Promise<Buffer> {
    return traceKeyOf(this.#dataKeys.get(keyId) ?? (await this.#fetchOld(keyId)), trace);
  }

  /** As a hub that starts now would get it, whatever this one remembers. */
  async storedTraceKey(keyId: string, trace: string): Promise<Buffer> {
    return traceKeyOf(await this.stored.unwrap(dataKeyName(keyId)).catch(missingOrUnavailable(keyId)), trace);
  }

  /** Call it often. It learns of other hubs' rotations, and gets tomorrow's key while Vault is there to ask. */
  async refresh(): Promise<void> {
    this.#adopt((await this.#storedRotations.get(ROTATIONS)) ?? 0);
    await this.#prepare(this.#rotations);
  }

  /** False gives notice, up to a day ahead, that writing will stop. */
  isAhead(): boolean {
    return this.#dataKeys.has(keyIdOf(today() + 1, this.#rotations));
  }

  /** Replaces today's and tomorrow's data keys. They are made first, so a failure leaves the old ones in use. */
  async rotate(): Promise<void> {
    const next = ((await this.#storedRotations.get(ROTATIONS)) ?? 0) + 1;
    await this.#prepare(next);
    this.#adopt(await this.#storedRotations.update(ROTATIONS, (count = 0) => Math.max(count, next)));
  }

  #adopt(rotations: number): void {
    this.#rotations = Math.max(this.#rotations, rotations);
  }

  async #prepare(rotations: number): Promise<void> {
    for (const day of [today(), today() + 1])
      await this.#dataKeys.forceFetch(keyIdOf(day, rotations), { context: 'write' });
  }

  #fetchOld(id: string): Promise<Buffer> {
    return this.#dataKeys.forceFetch(id, { context: 'read' }).catch(missingOrUnavailable(id));
  }
}

/** Once the hub runs, even a refusal passes: an operator can mend a policy or bring a key file back. */
const unavailable =
  (id: string) =>
  (cause: unknown): never => {
    throw new Unavailable(`the data key ${id} is out of reach: ${messageOf(cause)}`, { cause });
  };

const missingOrUnavailable =
  (id: string) =>
  (cause: unknown): never => {
    if (cause instanceof NotFound) throw cause;
    return unavailable(id)(cause);
  };
