import type { Logger } from 'pino';
import { Unavailable } from '../../../schemas/errors.ts';
import { pause } from '../../basics/pause.ts';
import { digestOf, type StoredMessage } from '../format/message.ts';
import { type Position, perStream, STREAMS, type Stream, streamName } from '../format/streams.ts';
import type { Index } from '../index/index.ts';
import { Follower } from '../jetstream/follower.ts';
import { fetchMessage, lastSequence } from '../jetstream/reader.ts';
import type { Store } from '../jetstream/store.ts';

const RETRY_MS = 1000;
/** The first may find damage, which the second repairs. */
const ATTEMPTS_AT_START = 2;

/** Keeps the index in step with the streams. When the index fails, it goes back to what the index still holds. */
export class Following {
  #followers: Record<Stream, Follower> | undefined;
  #isRecovering = false;
  #lastLogged: string | undefined;
  readonly #closed = new AbortController();

  constructor(
    private readonly store: Store,
    private readonly index: Index,
    private readonly log: Logger,
    private readonly onMessage: (position: Position, message: StoredMessage) => void,
  ) {}

  /** Resolves once the index has caught up, or has shown that it cannot be written for now. */
  async start(): Promise<void> {
    this.index.on('failure', this.#onFailure);
    this.#isRecovering = true;
    for (let attempt = 1; attempt <= ATTEMPTS_AT_START; attempt++) {
      await this.#follow().catch((error: unknown) => {
        if (!this.index.whyUnusable) throw error;
      });
      if (!this.index.whyUnusable) break;
    }
    this.#isRecovering = false;
    if (this.index.whyUnusable) void this.#recover();
  }

  get whyStuck(): string | undefined {
    return Object.values(this.#followers ?? {}).find(({ whyStuck }) => whyStuck)?.whyStuck;
  }

  async reached({ stream, sequence }: Position): Promise<void> {
    await this.#current()[stream].reached(sequence);
  }

  async caughtUp(): Promise<void> {
    await Promise.all(Object.values(this.#current()).map((follower) => follower.caughtUp()));
  }

  close(): void {
    this.#closed.abort();
    this.index.off('failure', this.#onFailure);
    this.#stop();
  }

  #current(): Record<Stream, Follower> {
    const { whyUnusable } = this.index;
    if (whyUnusable || !this.#followers) throw new Unavailable(whyUnusable ?? 'the hub is starting');
    return this.#followers;
  }

  #stop(reason?: Error): void {
    for (const follower of Object.values(this.#followers ?? {})) follower.close(reason);
  }

  readonly #onFailure = (err: unknown): void => {
    const reason = this.index.whyUnusable;
    this.#stop(new Unavailable(`${reason}`));
    if (reason !== this.#lastLogged)
      this.log.error({ err, reason }, 'The index failed, and no event is taken until it has caught up again');
    this.#lastLogged = reason;
    if (!this.#isRecovering) void this.#recover();
  };

  async #recover(): Promise<void> {
    this.#isRecovering = true;
    for (let wait = 0; await pause(wait, this.#closed.signal); wait = RETRY_MS) {
      // The index has logged its own failure, and readiness shows one of NATS.
      await this.#follow().catch(() => this.#stop());
      if (this.index.whyUnusable) continue;
      this.#isRecovering = false;
      this.#lastLogged = undefined;
      this.log.info('The index has caught up again');
      return;
    }
  }

  async #follow(): Promise<void> {
    const { store, index } = this;
    this.#stop();
    if (!(await describesStore(index, store))) {
      this.log.warn('The index does not match the journal, and is being rebuilt');
      index.clear();
    }
    this.#closed.signal.throwIfAborted();
    const ends = index.resume();
    this.#followers = perStream(
      (stream) =>
        new Follower(
          store,
          stream,
          ends[stream]?.sequence ?? 0,
          (sequence, message) => this.onMessage({ stream, sequence }, message),
          (reason) => this.log.error({ reason }, 'This hub cannot follow the journal, and keeps trying'),
        ),
    );
    const followers = Object.values(this.#followers);
    await Promise.all(followers.map((follower) => follower.start()));
    await Promise.all(followers.map((follower) => follower.caughtUp()));
    index.confirm();
  }
}

/** False when the store was replaced or restored beneath the index. The seals, not the index, prove a rollback. */
async function describesStore(index: Index, store: Store): Promise<boolean> {
  const ends = index.resume();
  for (const stream of STREAMS) {
    const last = ends[stream];
    if (!last) continue;
    if (last.sequence > (await lastSequence(store, streamName(stream)))) return false;
    const message = await fetchMessage(store, last);
    if (message ? digestOf(message) !== last.digest : last.role !== 'erased') return false;
  }
  return true;
}
