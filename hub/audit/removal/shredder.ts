import type { NatsConnection } from '@nats-io/transport-node';
import { isAtLeast } from '../../../bus/server/version.ts';
import { BODIES, STREAMS, streamName } from '../../store/format/streams.ts';
import { chunksOf } from '../../store/jetstream/bodies.ts';
import { messagesOn } from '../../store/jetstream/reader.ts';
import type { Store } from '../../store/jetstream/store.ts';

/** Before this, overwriting one message of a compressed block destroys the others in it. */
export const OVERWRITES_COMPRESSED = '2.11.7';

/** Removes messages and bodies, and has NATS overwrite them wherever that is safe. */
export class Shredder {
  private constructor(
    private readonly store: Store,
    /** The streams in which this server can only delete. */
    readonly fragile: string[],
  ) {}

  /** An operator may change a stream or the server at any time, so ask anew for each piece of work. */
  static async of({ nats, store }: { nats: NatsConnection; store: Store }): Promise<Shredder> {
    if (isAtLeast(nats.info?.version ?? '', OVERWRITES_COMPRESSED)) return new Shredder(store, []);
    const names = [...STREAMS.map(streamName), BODIES.name];
    const streams = await Promise.all(names.map((name) => store.manager.streams.info(name)));
    return new Shredder(
      store,
      streams.flatMap(({ config }) => (config.compression === 's2' ? config.name : [])),
    );
  }

  /** The client's own `delete` overwrites nothing. It may be gone already. */
  async body(name: string): Promise<void> {
    const info = await this.store.bodies.info(name);
    if (!info) return;
    await this.chunks(chunksOf(info.nuid));
    await this.message(BODIES.name, info.revision);
  }

  async chunks(subject: string): Promise<void> {
    for await (const { seq } of messagesOn(this.store, BODIES.name, subject))
      await this.message(BODIES.name, seq);
  }

  /** Another hub may have just done so. */
  async message(stream: string, seq: number): Promise<void> {
    const { streams } = this.store.manager;
    try {
      await streams.deleteMessage(stream, seq, !this.fragile.includes(stream));
    } catch (error) {
      if (await streams.getMessage(stream, { seq })) throw error;
    }
  }
}
