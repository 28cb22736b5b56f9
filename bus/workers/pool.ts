import { WorkerState, type WorkerStatus } from '../../schemas/api/machines.ts';
import { Refused, Unavailable } from '../../schemas/errors.ts';
import type { Supply } from '../../schemas/ports/workers.ts';
import type { Link } from '../link.ts';
import { HEARTBEAT_MS } from '../protocol.ts';
import { Channel } from './channel.ts';
import { OFFERS, PRESENCE, SILENT_BEATS, ToHub, type ToWorker } from './protocol.ts';

const OFFER_MS = 250;
/** A job that stops its worker's machine must not go round the whole pool. */
const MOST_ATTEMPTS = 3;
const CHUNK_BYTES = 256 * 1024;

async function nextChunk(input: AsyncIterator<Buffer>): Promise<Buffer> {
  const parts: Buffer[] = [];
  for (let bytes = 0; bytes < CHUNK_BYTES; ) {
    const { done, value } = await input.next();
    if (done) break;
    parts.push(value);
    bytes += value.length;
  }
  return Buffer.concat(parts);
}

/** A hub's side of one pool of workers. */
export class WorkerPool {
  readonly #present = new Map<string, { state: WorkerState; silence: number }>();
  readonly #ticks = setInterval(() => {
    for (const [id, worker] of this.#present) if (++worker.silence > SILENT_BEATS) this.#present.delete(id);
  }, HEARTBEAT_MS).unref();

  constructor(
    readonly name: string,
    private readonly link: Link,
  ) {
    link.listen(PRESENCE, (message, id) => {
      const state = WorkerState.safeParse(message).data;
      if (!state) return void this.#present.delete(id);
      this.#present.set(id, { state, silence: 0 });
      link.send('null', id, PRESENCE);
    });
  }

  get workers(): WorkerStatus[] {
    return [...this.#present].map(([id, { state }]) => ({ id, pool: this.name, ...state }));
  }

  /** Waits for a free slot for as long as the pool has workers. A job whose worker is lost begins again. */
  async run(job: unknown, supply: Supply): Promise<unknown> {
    for (let attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
      supply.signal.throwIfAborted();
      const channel = new Channel<ToWorker>(this.link);
      const close = () => channel.close();
      supply.signal.addEventListener('abort', close);
      const offers = this.#offer(channel);
      const ending = await this.#attend(channel, job, supply).finally(() => {
        supply.signal.removeEventListener('abort', close);
        clearInterval(offers);
        close();
      });
      supply.signal.throwIfAborted();
      if (ending) return ending.result;
      if (!channel.hasPeer) throw new Unavailable(`no worker of the pool "${this.name}" is running`);
    }
    throw new Unavailable(`the pool "${this.name}" lost ${MOST_ATTEMPTS} workers in turn during this job`);
  }

  close(): void {
    clearInterval(this.#ticks);
  }

  #offer(channel: Channel<ToWorker>): NodeJS.Timeout {
    let unheardMs = 0;
    const offer = () => {
      if (channel.hasPeer) return;
      unheardMs = this.#present.size > 0 ? 0 : unheardMs + OFFER_MS;
      if (unheardMs > SILENT_BEATS * HEARTBEAT_MS || this.link.isClosed) channel.close();
      else this.link.send('null', OFFERS, channel.address);
    };
    offer();
    return setInterval(offer, OFFER_MS);
  }

  /** Gives nothing if the channel ends first. */
  async #attend(channel: Channel<ToWorker>, job: unknown, { read }: Supply) {
    const readings = new Map<number, AsyncIterator<Buffer>>();
    let host = '';
    try {
      for await (const body of channel) {
        const message = ToHub.parse(body);
        switch (message.kind) {
          case 'ready':
            host = message.host;
            channel.send({ kind: 'job', job });
            break;
          case 'read': {
            const { reading, name } = message;
            const input = readings.get(reading) ?? read(name)[Symbol.asyncIterator]();
            readings.set(reading, input);
            channel.send({ kind: 'chunk', reading, base64: (await nextChunk(input)).toString('base64') });
            break;
          }
          case 'failure':
            throw new (message.permanent ? Refused : Unavailable)(`on the worker ${host}, ${message.reason}`);
          case 'result':
            return message;
        }
      }
      return undefined;
    } finally {
      await Promise.allSettled([...readings.values()].map((input) => input.return?.()));
    }
  }
}
