import type { Label } from '../../store/format/label.ts';
import { fromNats, type StoredMessage } from '../../store/format/message.ts';
import { type Stream, streamName } from '../../store/format/streams.ts';
import { readStream } from '../../store/jetstream/reader.ts';
import type { Store } from '../../store/jetstream/store.ts';
import type { Journal } from '../../store/journal/journal.ts';

export interface Found {
  sequence: number;
  message: StoredMessage;
  digest: string;
  /** Missing unless a hub wrote the message just so. */
  label: Label | undefined;
}

/** Walks through one stream, hashing each message as it goes. */
export class Cursor {
  /** All up to here has been taken. */
  position: number;
  readonly #batches: ReturnType<typeof readStream>;
  #ahead: Found[] = [];

  constructor(
    private readonly parts: { store: Store; journal: Journal },
    stream: Stream,
    span: { after: number; through: number },
  ) {
    this.position = span.after;
    this.#batches = readStream(parts.store, streamName(stream), { ...span, batch: 500 });
  }

  /** What is there, from the position up to a sequence, a batch at a time. */
  async *take(through: number): AsyncGenerator<Found[]> {
    while (this.position < through) {
      if (this.#ahead.length === 0) this.#ahead = await this.#nextBatch();
      const beyond = this.#ahead.findIndex(({ sequence }) => sequence > through);
      const taken = this.#ahead.splice(0, beyond < 0 ? this.#ahead.length : beyond);
      this.position = (beyond < 0 ? taken.at(-1)?.sequence : undefined) ?? through;
      yield taken;
    }
  }

  async close(): Promise<void> {
    await this.#batches.return(undefined);
  }

  async #nextBatch(): Promise<Found[]> {
    const batch = await this.#batches.next();
    return (batch.done ? [] : batch.value).map((found) => {
      const message = fromNats(found, found.headers);
      return { sequence: found.seq, message, ...this.parts.journal.inspect(message) };
    });
  }
}
