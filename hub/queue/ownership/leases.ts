import { randomUUID } from 'node:crypto';
import { JetStreamApiError, jetstream, StorageType } from '@nats-io/jetstream';
import { type KV, Kvm } from '@nats-io/kv';
import type { NatsConnection } from '@nats-io/transport-node';
import { z } from 'zod';
import { isConflict } from '../../store/jetstream/conflict.ts';
import { LEAD, Member } from './shares.ts';

/** A hub loses its shares once another has seen its lease unchanged for this long. No two clocks are ever compared. */
const ABANDONED_MS = 5000;
/** It stops trusting its lease well before that. */
const TRUSTED_MS = 4000;
const REQUEST_MS = 2000;

const BUCKET = { name: 'signalbox-lease', max_bytes: 1024 * 1024, ttl: 60_000, allow_direct: false };
/** JetStream's code for "insufficient memory resources available". */
const NO_MEMORY = 10028;
const MEMBERS = 'leader';
const leaseOf = (hub: string) => `hubs.${hub}`;

/** Lets hubs agree on who holds which shares. */
export interface Leases {
  /** This hub's name among the members. Once it has lost its lease, it comes back under a new one. */
  readonly id: string;
  /** Renews this hub's lease, and changes the list of members, from which those with no lease have gone. */
  renew(change: (members: Member[]) => Member[]): Promise<Member[]>;
  /** Whether the shares that were given to this id are certain to be its own still. */
  isHeld(id: string): boolean;
}

/** The embedded server belongs to one hub, whose lock on the data folder is lease enough. */
export function soleLease(): Leases {
  let members: Member[] = [];
  return { id: randomUUID(), renew: async (change) => (members = change(members)), isHeld: () => true };
}

/**
 * Each hub renews a key of its own, so that renewals never compete. One more key lists the members and their shares.
 * A silent hub's key is emptied, by compare-and-set, before it is struck off: either that fails or its next renewal does.
 */
export class SharedLeases implements Leases {
  id = randomUUID();
  #bucket: KV | undefined;
  #revision: number | undefined = 0;
  #trustedUntil = 0;
  #seen = new Map<string, { revision: number; since: number }>();

  constructor(
    private readonly nats: NatsConnection,
    private readonly replicas: number,
  ) {}

  async renew(change: (members: Member[]) => Member[]): Promise<Member[]> {
    try {
      this.#bucket ??= await this.#open();
      await this.#renewOwn(this.#bucket);
      return await this.#changeMembers(this.#bucket, change);
    } catch (error) {
      // NATS may come back without the bucket. And while it is away, the others' silence says nothing.
      this.#bucket = undefined;
      this.#seen.clear();
      throw error;
    }
  }

  isHeld(id: string): boolean {
    return id === this.id && performance.now() < this.#trustedUntil;
  }

  #open(): Promise<KV> {
    const { name, ...settings } = BUCKET;
    const buckets = new Kvm(jetstream(this.nats, { timeout: REQUEST_MS }));
    const create = (storage: StorageType) =>
      buckets.create(name, { ...settings, replicas: this.replicas, storage });
    // In memory a renewal costs no sync, but an account need not allow that.
    return create(StorageType.Memory).catch((error: unknown) => {
      if (error instanceof JetStreamApiError && error.code === NO_MEMORY) return create(StorageType.File);
      throw error;
    });
  }

  async #renewOwn(bucket: KV): Promise<void> {
    for (;;) {
      const known = this.#revision ?? (await revisionOf(bucket, this.id));
      if (known === undefined) {
        this.id = randomUUID();
        this.#trustedUntil = 0;
      }
      const startedAt = performance.now();
      // Unknown from here on, should the answer be lost.
      this.#revision = undefined;
      this.#revision = await replace(bucket, leaseOf(this.id), 'held', known ?? 0);
      if (this.#revision === undefined) continue;
      this.#trustedUntil = startedAt + TRUSTED_MS;
      return;
    }
  }

  async #changeMembers(bucket: KV, change: (members: Member[]) => Member[]): Promise<Member[]> {
    for (;;) {
      const entry = await bucket.get(MEMBERS);
      const listed = membersIn(entry?.string());
      const isLeased = await Promise.all(
        listed.map(({ id }) => id === this.id || this.#hasLease(bucket, id)),
      );
      const members = change(listed.filter((_, place) => isLeased[place]));
      const text = JSON.stringify(members);
      // The leader writes it in any case, since the bucket forgets what is not written again.
      const isLeader = members.some(({ id, shares }) => id === this.id && shares.includes(LEAD));
      if (text === entry?.string() && !isLeader) return members;
      if (await replace(bucket, MEMBERS, text, entry?.revision ?? 0)) return members;
    }
  }

  /** Ends the lease if it has been abandoned. */
  async #hasLease(bucket: KV, hub: string): Promise<boolean> {
    const revision = await revisionOf(bucket, hub);
    if (revision === undefined) return false;
    const seen = this.#seen.get(hub);
    if (seen?.revision !== revision) this.#seen.set(hub, { revision, since: performance.now() });
    else if (performance.now() - seen.since >= ABANDONED_MS)
      return !(await replace(bucket, leaseOf(hub), '', revision));
    return true;
  }
}

/** Missing if the hub has no lease. */
async function revisionOf(bucket: KV, hub: string): Promise<number | undefined> {
  const entry = await bucket.get(leaseOf(hub));
  return entry?.value.length ? entry.revision : undefined;
}

/** Gives the new revision, unless someone else wrote first. */
const replace = (bucket: KV, key: string, value: string, previousSeq: number): Promise<number | undefined> =>
  bucket.put(key, value, { previousSeq }).catch((error: unknown) => {
    if (isConflict(error)) return undefined;
    throw error;
  });

function membersIn(text = ''): Member[] {
  return text.startsWith('[') ? z.array(Member).parse(JSON.parse(text)) : [];
}
