import { Readable } from 'node:stream';
import type { Subscription } from '@nats-io/transport-node';
import { z } from 'zod';
import { Link } from '../link.ts';
import { HEARTBEAT_MS } from '../protocol.ts';
import { SILENT_BEATS } from './protocol.ts';

/** One without a body is a heartbeat. */
const Frame = z.union([z.literal('end'), z.object({ number: z.int(), body: z.unknown().optional() })]);
const END = JSON.stringify('end');

/**
 * A conversation of two on a link. NATS drops what is sent during a break, so frames are numbered.
 * It ends when one is missing, when the other side falls silent, or when either side closes it.
 */
export class Channel<Outgoing> {
  readonly address = Link.newAddress();
  readonly #incoming = new Readable({ objectMode: true, read() {} });
  readonly #subscription: Subscription;
  readonly #heartbeats = setInterval(() => this.#beat(), HEARTBEAT_MS);
  #sent = 0;
  #received = 0;
  #silence = 0;
  #isClosed = false;

  /** Without a `peer`, that is whoever speaks first. */
  constructor(
    private readonly link: Link,
    private peer?: string,
  ) {
    this.#subscription = link.listen(this.address, (frame, sender) => this.#receive(frame, sender));
  }

  get hasPeer(): boolean {
    return this.peer !== undefined;
  }

  [Symbol.asyncIterator](): AsyncIterator<unknown> {
    return this.#incoming[Symbol.asyncIterator]();
  }

  send(body?: Outgoing): void {
    if (!this.peer || this.#isClosed || this.link.isClosed) return;
    this.link.send(JSON.stringify({ number: this.#sent, body }), this.peer, this.address);
    this.#sent++;
  }

  close(): void {
    if (this.#isClosed) return;
    this.#isClosed = true;
    clearInterval(this.#heartbeats);
    this.#incoming.push(null);
    if (this.link.isClosed) return;
    this.#subscription.unsubscribe();
    if (this.peer) this.link.send(END, this.peer, this.address);
  }

  #beat(): void {
    if (this.link.isClosed || (this.peer && ++this.#silence > SILENT_BEATS)) this.close();
    else this.send();
  }

  #receive(message: unknown, sender: string): void {
    const frame = Frame.safeParse(message).data;
    this.peer ??= sender;
    if (sender !== this.peer) {
      if (frame !== 'end') this.link.send(END, sender, this.address);
    } else if (typeof frame === 'object' && frame.number === this.#received++) {
      this.#silence = 0;
      if (frame.body !== undefined) this.#incoming.push(frame.body);
    } else this.close();
  }
}
