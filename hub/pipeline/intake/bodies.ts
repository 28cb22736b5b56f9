import type { Readable } from 'node:stream';
import { errorCodes } from 'fastify';
import { BadInput, Unavailable } from '../../../schemas/errors.ts';
import { PartialBody } from './partial-body.ts';

const MIB = 2 ** 20;
export const LARGEST_BODY = 25 * MIB;
/** Stays open to unfinished bodies when whole ones, which wait for their turn, have taken all of the room. */
const SPARE_BYTES = 4 * MIB;

interface Upload {
  sender: string;
  body: PartialBody;
  startedAt: number;
  drop(reason: Error): void;
}

export interface Source {
  /** Its address. */
  sender: string;
  stream: Readable;
}

/**
 * Holds bodies within a number of bytes, counted as they arrive. When there is no more room, the upload that is
 * dropped is not the newest, but the one that has held the most for longest: so stalling keeps nobody out.
 */
export class BodyRoom {
  readonly #unfinished = new Set<Upload>();
  #unfinishedBytes = 0;
  #wholeBytes = 0;

  constructor(private readonly mostBytes: number) {}

  /** The body keeps its room until `use` is done. */
  async hold<Result>(source: Source, use: (body: Buffer) => Promise<Result>): Promise<Result> {
    const body = await this.#read(source);
    this.#wholeBytes += body.length;
    try {
      return await use(body);
    } finally {
      this.#wholeBytes -= body.length;
    }
  }

  #read({ sender, stream }: Source): Promise<Buffer> {
    return new Promise((resolve, reject) => {
      const body = new PartialBody(LARGEST_BODY);
      const finish = (settle: () => void) => {
        if (!this.#unfinished.delete(upload)) return;
        this.#unfinishedBytes -= body.length;
        // The rest is read and thrown away, since a sender that cannot finish writing never reads its answer.
        stream.off('data', take).off('close', cutShort);
        settle();
        body.free();
      };
      const drop = (reason: Error) => finish(() => reject(reason));
      const upload: Upload = { sender, body, startedAt: performance.now(), drop };

      const take = (chunk: Buffer) => {
        if (body.length + chunk.length > LARGEST_BODY)
          return drop(new errorCodes.FST_ERR_CTP_BODY_TOO_LARGE());
        body.add(chunk);
        this.#unfinishedBytes += chunk.length;
        this.#makeRoom();
      };

      const cutShort = () => drop(new BadInput('the body was cut short'));
      this.#unfinished.add(upload);
      if (stream.destroyed) return cutShort();
      stream.on('data', take).on('error', cutShort).on('close', cutShort);
      stream.on('end', () => finish(() => resolve(body.whole())));
    });
  }

  #makeRoom(): void {
    while (this.#unfinishedBytes > Math.max(this.mostBytes - this.#wholeBytes, SPARE_BYTES))
      this.#greediest()?.drop(new Unavailable('too many bodies are being received at once; send it again'));
  }

  /** By bytes times age: first the sender, so that many small uploads do not hide behind one large one. */
  #greediest(): Upload | undefined {
    const now = performance.now();
    const costOf = ({ body, startedAt }: Upload) => body.length * (now - startedAt + 1);
    const bySender = new Map<string, { cost: number; worst: Upload }>();
    let greediest: { cost: number; worst: Upload } | undefined;
    for (const upload of this.#unfinished) {
      const total = bySender.get(upload.sender) ?? { cost: 0, worst: upload };
      bySender.set(upload.sender, total);
      total.cost += costOf(upload);
      if (costOf(upload) > costOf(total.worst)) total.worst = upload;
      if (!greediest || total.cost > greediest.cost) greediest = total;
    }
    return greediest?.worst;
  }
}
