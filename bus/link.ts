import { createHmac, randomUUID, timingSafeEqual } from 'node:crypto';
import type { Msg, NatsConnection, Subscription } from '@nats-io/transport-node';
import { LRUCache } from 'lru-cache';
import { type End, prefixesOf } from './subjects.ts';

const PART_BYTES = 512 * 1024;
const MOST_PARTS = 256;
const SIGNATURE_BYTES = 32;
/** A frame is its signature, its place among the message's parts and their count (two bytes each), and its part. */
const HEAD_BYTES = SIGNATURE_BYTES + 4;

export type Listener = (message: unknown, sender: string) => void;

/**
 * Carries signed JSON of any size between a hub and one agent or pool of workers. Each side has addresses under its own prefix.
 * A message says which of its sender's addresses takes the answer.
 */
export class Link {
  readonly #nats: NatsConnection;
  readonly #key: Buffer;
  readonly #here: string;
  readonly #there: string;
  readonly #onForgery: () => void;

  constructor(options: End & { nats: NatsConnection; key: Buffer; onForgery(): void }) {
    this.#nats = options.nats;
    this.#key = options.key;
    const { here, there } = prefixesOf(options);
    this.#here = here;
    this.#there = there;
    this.#onForgery = options.onForgery;
  }

  /** For good: nothing can be sent any more. */
  get isClosed(): boolean {
    return this.#nats.isClosed() || this.#nats.isDraining();
  }

  static newAddress(): string {
    return randomUUID();
  }

  static isLarge(json: string): boolean {
    return Buffer.byteLength(json) > PART_BYTES;
  }

  /** A large message travels in parts, so its address must not be a shared one. */
  send(json: string, to: string, from: string): void {
    const bytes = Buffer.from(json);
    const count = Math.ceil(bytes.length / PART_BYTES);
    if (count > MOST_PARTS) throw new RangeError('a message on the bus is at most 128 MiB');

    const subject = `${this.#there}.${to}`;
    const reply = `${this.#here}.${from}`;
    for (let index = 0; index < count; index++) {
      const part = bytes.subarray(index * PART_BYTES, (index + 1) * PART_BYTES);
      const frame = Buffer.allocUnsafe(HEAD_BYTES + part.length);
      frame.writeUInt16BE(index, SIGNATURE_BYTES);
      frame.writeUInt16BE(count, SIGNATURE_BYTES + 2);
      part.copy(frame, HEAD_BYTES);
      this.#sign(subject, reply, frame).copy(frame);
      this.#nats.publish(subject, frame, { reply });
    }
  }

  /** Of the listeners on a `shared` address, NATS gives each message to one. */
  listen(address: string, listener: Listener, { shared = false } = {}): Subscription {
    const unfinished = new LRUCache<string, Buffer[]>({ max: 64 });
    return this.#nats.subscribe(`${this.#here}.${address}`, {
      queue: shared ? 'replicas' : undefined,
      callback: (error, frame) => {
        if (error) return;
        const whole = this.#assemble(frame, unfinished);
        if (whole) listener(parseOrNothing(whole), (frame.reply ?? '').slice(this.#there.length + 1));
      },
    });
  }

  #assemble({ subject, reply = '', data }: Msg, unfinished: LRUCache<string, Buffer[]>): Buffer | undefined {
    // NATS itself sends an empty notice when nobody listens. Silence tells the sender the same.
    if (data.length === 0) return;
    const frame = Buffer.from(data.buffer, data.byteOffset, data.length);
    const signature = frame.subarray(0, SIGNATURE_BYTES);
    if (frame.length < HEAD_BYTES || !timingSafeEqual(signature, this.#sign(subject, reply, frame))) {
      this.#onForgery();
      return;
    }

    const index = frame.readUInt16BE(SIGNATURE_BYTES);
    const count = frame.readUInt16BE(SIGNATURE_BYTES + 2);
    if (count === 1) return frame.subarray(HEAD_BYTES);

    const parts = index === 0 ? [] : unfinished.get(reply);
    unfinished.delete(reply);
    if (parts?.length !== index || count > MOST_PARTS) return;
    parts.push(frame.subarray(HEAD_BYTES));
    if (parts.length === count) return Buffer.concat(parts);
    unfinished.set(reply, parts);
  }

  #sign(subject: string, reply: string, frame: Buffer): Buffer {
    return createHmac('sha256', this.#key)
      .update(`${subject} ${reply} `)
      .update(frame.subarray(SIGNATURE_BYTES))
      .digest();
  }
}

/** A listener checks the shape of what it gets, so a peer's broken JSON is dropped there like any other nonsense. */
function parseOrNothing(bytes: Buffer): unknown {
  try {
    return JSON.parse(bytes.toString());
  } catch {
    return undefined;
  }
}
