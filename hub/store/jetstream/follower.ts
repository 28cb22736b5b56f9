import { setTimeout as sleep } from 'node:timers/promises';
import type { ConsumerMessages } from '@nats-io/jetstream';
import { messageOf, Unavailable } from '../../../schemas/errors.ts';
import { fromNats, type StoredMessage } from '../format/message.ts';
import { type Stream, streamName } from '../format/streams.ts';
import { onLiveServer } from './placement.ts';
import { lastSequence, nextMessage } from './reader.ts';
import type { Store } from './store.ts';

const WATCH_MS = 1000;
const RECHECK_MS = 5000;
/** More than an election takes. */
const STUCK_AFTER_ROUNDS = 10;
const BUFFER_BYTES = 4 * 1024 * 1024;

/** Hands on every message of one stream, once and in order, for as long as it takes NATS to come back. */
export class Follower {
  /** Set while NATS has messages for it, and keeps on not delivering them. */
  whyStuck: string | undefined;
  #roundsBehind = 0;
  /** The last message that was handed on. */
  #position: number;
  /** Those after it, through this one, are removed. NATS says so of a write that failed, too, and later reuses its number. */
  #removedThrough = 0;
  #messages: ConsumerMessages | undefined;
  #waiting: { sequence: number; resolve(): void; reject(reason: Error): void }[] = [];
  #failure: Error | undefined;
  readonly #closed = new AbortController();

  constructor(
    private readonly store: Store,
    private readonly stream: Stream,
    position: number,
    private readonly onMessage: (sequence: number, message: StoredMessage) => void,
    private readonly onStuck: (reason: string) => void = () => {},
  ) {
    this.#position = position;
  }

  async start(): Promise<void> {
    await this.#skipRemoved();
    await this.#open();
    void this.#watch();
  }

  reached(sequence: number): Promise<void> {
    if (this.#failure) return Promise.reject(this.#failure);
    if (sequence <= Math.max(this.#position, this.#removedThrough)) return Promise.resolve();
    if (this.whyStuck) return Promise.reject(new Unavailable(this.whyStuck));
    return new Promise((resolve, reject) => this.#waiting.push({ sequence, resolve, reject }));
  }

  /** Resolves once everything that was written before the call has been handed on. */
  async caughtUp(): Promise<void> {
    let end = await this.#lastSequence();
    // The end moves back if it was a failed write.
    while (await Promise.race([this.reached(end), sleep(RECHECK_MS, true, { ref: false })]))
      end = Math.min(end, await this.#lastSequence());
  }

  /** With a failure, those who wait for a message get that instead. */
  close(failure?: Error): void {
    this.#closed.abort();
    this.#messages?.stop();
    this.#failure ??= failure;
    if (failure) for (const { reject } of this.#waiting.splice(0)) reject(failure);
  }

  async #open(): Promise<void> {
    this.#messages?.stop();
    const consumer = await onLiveServer(() =>
      this.store.client.consumers.get(streamName(this.stream), {
        opt_start_seq: this.#position + 1,
        inactive_threshold: 30_000,
      }),
    );
    this.#messages = await consumer.consume({
      max_bytes: BUFFER_BYTES,
      callback: (message) => {
        if (message.seq <= this.#position || this.#closed.signal.aborted) return;
        this.onMessage(message.seq, fromNats(message, message.headers));
        this.#position = message.seq;
        this.#release(message.seq);
      },
    });
    if (this.#closed.signal.aborted) this.#messages.stop();
  }

  /** A consumer can die with its server and say nothing, so compare our position with the stream's own. */
  async #watch(): Promise<void> {
    while (!this.#closed.signal.aborted) {
      const before = this.#position;
      try {
        const end = await this.#lastSequence();
        await sleep(WATCH_MS, undefined, { signal: this.#closed.signal });
        if (this.#position === before && before < end && !(await this.#skipRemoved())) await this.#reopen();
        else {
          this.#roundsBehind = 0;
          this.whyStuck = undefined;
        }
      } catch {
        // NATS is away. Readiness shows that, and the next round tries again.
        await sleep(WATCH_MS, undefined, { ref: false });
      }
    }
  }

  async #reopen(): Promise<void> {
    const cause = await this.#open().then(() => 'may this login read from a consumer?', messageOf);
    if (++this.#roundsBehind !== STUCK_AFTER_ROUNDS) return;
    this.whyStuck = `NATS delivers nothing from ${streamName(this.stream)}: ${cause}`;
    this.onStuck(this.whyStuck);
    for (const { reject } of this.#waiting.splice(0)) reject(new Unavailable(this.whyStuck));
  }

  /** Stops waiting for the stream's last messages if they were erased. Returns whether that is its end. */
  async #skipRemoved(): Promise<boolean> {
    const name = streamName(this.stream);
    if (await nextMessage(this.store, name, this.#position + 1)) return false;
    // A leader that is behind, or was just deposed, also finds nothing. So only what is known to be removed is skipped.
    const { state } = await this.store.manager.streams.info(name, { deleted_details: true });
    const removed = new Set(state.deleted);
    let last = Math.max(this.#position, state.first_seq - 1);
    while (removed.has(last + 1)) last++;
    this.#removedThrough = last;
    this.#release(last);
    return last >= state.last_seq;
  }

  #release(sequence: number): void {
    if (this.#waiting.length === 0) return;
    for (const waiter of this.#waiting) if (waiter.sequence <= sequence) waiter.resolve();
    this.#waiting = this.#waiting.filter((waiter) => waiter.sequence > sequence);
  }

  #lastSequence(): Promise<number> {
    return lastSequence(this.store, streamName(this.stream));
  }
}
