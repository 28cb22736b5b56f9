import { EventEmitter, once } from 'node:events';
import { hostname } from 'node:os';
import type { Subscription } from '@nats-io/transport-node';
import type { WorkerState } from '../../schemas/api/machines.ts';
import { messageOf, Refused } from '../../schemas/errors.ts';
import type { Supply } from '../../schemas/ports/workers.ts';
import { VERSION } from '../../schemas/version.ts';
import { Link } from '../link.ts';
import { HEARTBEAT_MS } from '../protocol.ts';
import { Channel } from './channel.ts';
import { OFFERS, PRESENCE, type ToHub, ToWorker } from './protocol.ts';

export type Work = (job: unknown, supply: Supply) => Promise<unknown>;

/** Does the job that comes on a channel. If the channel ends first, so does the job. */
async function attend(channel: Channel<ToHub>, work: Work): Promise<void> {
  const ended = new AbortController();
  const { signal } = ended;
  const chunks = new EventEmitter();
  let readings = 0;

  async function* read(name: string): AsyncIterable<Buffer> {
    const reading = readings++;
    for (;;) {
      channel.send({ kind: 'read', reading, name });
      const [base64] = await once(chunks, String(reading), { signal });
      if (!base64) return;
      yield Buffer.from(base64, 'base64');
    }
  }

  async function perform(job: unknown): Promise<void> {
    try {
      channel.send({ kind: 'result', result: await work(job, { read, signal }) });
    } catch (error) {
      channel.send({ kind: 'failure', reason: messageOf(error), permanent: error instanceof Refused });
    }
    channel.close();
  }

  let performing: Promise<void> | undefined;
  channel.send({ kind: 'ready', host: hostname() });
  for await (const body of channel) {
    const message = ToWorker.safeParse(body).data;
    if (message?.kind === 'job') performing ??= perform(message.job);
    else if (message) chunks.emit(String(message.reading), message.base64);
    else channel.close();
  }
  ended.abort();
  await performing;
}

/** Takes a pool's jobs, as many at once as it has slots. */
export class Worker {
  /** Settles once a hub that shares its key has heard of it. */
  readonly known: Promise<unknown>;
  readonly #id = Link.newAddress();
  readonly #inHand = new Set<Promise<void>>();
  readonly #heartbeats = setInterval(() => this.#announce(), HEARTBEAT_MS);
  #offers: Subscription | undefined;
  #isLeaving = false;

  constructor(
    private readonly link: Link,
    private readonly slots: number,
    private readonly work: Work,
  ) {
    this.known = new Promise((resolve) => link.listen(this.#id, resolve).unsubscribe(1));
    this.#adjust();
  }

  /** Takes no more jobs, and finishes those in hand. */
  async drain(): Promise<void> {
    this.#isLeaving = true;
    this.#adjust();
    await Promise.all(this.#inHand);
    clearInterval(this.#heartbeats);
    if (!this.link.isClosed) this.link.send('null', PRESENCE, this.#id);
  }

  /** It is in the queue group only while it has a free slot. */
  #adjust(): void {
    if (this.link.isClosed) return;
    if (this.#isLeaving || this.#inHand.size >= this.slots) {
      this.#offers?.unsubscribe();
      this.#offers = undefined;
    } else this.#offers ??= this.link.listen(OFFERS, (_, hub) => this.#take(hub), { shared: true });
    this.#announce();
  }

  #take(hub: string): void {
    const job = attend(new Channel(this.link, hub), this.work).finally(() => {
      this.#inHand.delete(job);
      this.#adjust();
    });
    this.#inHand.add(job);
    this.#adjust();
  }

  #announce(): void {
    const state: WorkerState = {
      host: hostname(),
      version: VERSION,
      slots: this.slots,
      busy: this.#inHand.size,
      leaving: this.#isLeaving,
    };
    if (!this.link.isClosed) this.link.send(JSON.stringify(state), PRESENCE, this.#id);
  }
}
