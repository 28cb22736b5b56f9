import { randomUUID } from 'node:crypto';
import { JetStreamApiError, StorageType } from '@nats-io/jetstream';
import { type KV, Kvm } from '@nats-io/kv';
import type { Store } from '../journal/store.ts';
import { isConflict } from '../state/conflict.ts';

const KEY = 'leader';
/** JetStream's code for "insufficient memory resources available". */
const NO_MEMORY = 10028;
const BUCKET_BYTES = 256 * 1024;
/** A rival takes the lease once it has seen it unchanged for this long. No two clocks are ever compared. */
const ABANDONED_MS = 5000;
/** The holder stops trusting it well before that. */
const TRUSTED_MS = 4000;

export interface Lease {
  /** Takes or renews it unless a rival has it. */
  claim(): Promise<void>;
  isHeld(): boolean;
  release(): Promise<void>;
}

/** The embedded server belongs to one hub, whose lock on the data folder is lease enough. */
export const soleLease: Lease = { async claim() {}, isHeld: () => true, async release() {} };

/** A hub that cannot work for now neither leads nor renews, so that another takes over. */
export const whileAble = (lease: Lease, isAble: () => boolean): Lease => ({
  claim: async () => (isAble() ? lease.claim() : undefined),
  isHeld: () => isAble() && lease.isHeld(),
  release: () => lease.release(),
});

export class SharedLease implements Lease {
  readonly #holder = randomUUID();
  #bucket: KV | undefined;
  #ours: number | undefined;
  #theirs = { revision: 0, seenAt: 0 };
  #trustedUntil = 0;

  constructor(private readonly store: Store) {}

  async claim(): Promise<void> {
    const startedAt = performance.now();
    try {
      const bucket = await this.#open();
      const revision = this.#ours ?? (await this.#revisionToTake(bucket));
      if (revision === undefined) return;
      this.#ours = await bucket.put(KEY, this.#holder, { previousSeq: revision, timeout: 2000 });
      this.#trustedUntil = startedAt + TRUSTED_MS;
    } catch (error) {
      // A rival won, or NATS is away and may come back without the bucket, which lies in memory.
      this.#ours = undefined;
      this.#bucket = undefined;
      if (!isConflict(error)) throw error;
    }
  }

  isHeld(): boolean {
    return performance.now() < this.#trustedUntil;
  }

  async release(): Promise<void> {
    this.#trustedUntil = 0;
    // If this fails, a rival only has to wait for the lease to look abandoned.
    if (this.#ours !== undefined) await this.#bucket?.update(KEY, '', this.#ours, 1000).catch(() => {});
  }

  async #open(): Promise<KV> {
    const { client, replicas } = this.store;
    const create = (storage: StorageType) =>
      new Kvm(client).create('signalbox-lease', {
        replicas,
        storage,
        max_bytes: BUCKET_BYTES,
        allow_direct: false,
      });
    // In memory a renewal costs no sync, but an account need not allow that.
    this.#bucket ??= await create(StorageType.Memory).catch((error: unknown) => {
      if (error instanceof JetStreamApiError && error.code === NO_MEMORY) return create(StorageType.File);
      throw error;
    });
    return this.#bucket;
  }

  async #revisionToTake(bucket: KV): Promise<number | undefined> {
    const entry = await bucket.get(KEY);
    if (!entry || entry.value.length === 0) return entry?.revision ?? 0;
    // Still ours after a break in NATS, so there is no rival to wait for.
    if (entry.string() === this.#holder) return entry.revision;
    if (entry.revision !== this.#theirs.revision)
      this.#theirs = { revision: entry.revision, seenAt: performance.now() };
    return performance.now() - this.#theirs.seenAt >= ABANDONED_MS ? entry.revision : undefined;
  }
}
