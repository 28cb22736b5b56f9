import { Refused } from '../../../schemas/errors.ts';
import { type Position, SEALS } from '../../store/format/streams.ts';
import { isConflict } from '../../store/jetstream/conflict.ts';
import { nextMessage } from '../../store/jetstream/reader.ts';
import type { Store } from '../../store/jetstream/store.ts';
import type { SteadyClock } from '../../store/journal/steady-clock.ts';
import { type FullSeal, readFullSeal, readSeal, type Seal, steadyOf } from './seal.ts';
import type { Signer } from './signing.ts';

export interface ChainEnd {
  /** The last sequence of the seals' stream, whatever lies there. */
  sequence: number;
  /** The last seal that is genuine. */
  seal: Seal | undefined;
}

/** The chain of seals, as it lies in NATS. A seal counts only at the sequence that it names. */
export class Seals {
  #end: ChainEnd | undefined;

  constructor(
    private readonly store: Store,
    readonly signer: Signer,
    private readonly clock: SteadyClock,
  ) {}

  async end(): Promise<ChainEnd> {
    const { first_seq, last_seq } = (await this.store.manager.streams.info(SEALS.name)).state;
    if (this.#end?.sequence === last_seq) return this.#end;

    let seal: Seal | undefined;
    for (let number = last_seq; !seal && number >= Math.max(first_seq, 1); number--)
      seal = await this.at(number);
    return this.#reach({ sequence: last_seq, seal });
  }

  async at(number: number): Promise<Seal | undefined> {
    const seal = readSeal(await this.#text(number), this.signer);
    return seal?.number === number ? seal : undefined;
  }

  /** Returns false if another sealer wrote first. */
  async append(text: string, { sequence }: ChainEnd): Promise<boolean> {
    try {
      await this.store.client.publish(SEALS.subject, text, { expect: { lastSequence: sequence } });
    } catch (error) {
      if (isConflict(error)) return false;
      throw error;
    }
    this.#reach({ sequence: sequence + 1, seal: readSeal(text, this.signer) });
    return true;
  }

  /** The number of the first seal that reaches a position, or else of the next seal to come. */
  async firstToReach({ stream, sequence }: Position, from = 1): Promise<number> {
    const next =
      ((await this.#lastThat(({ through }) => through[stream] < sequence, from))?.number ?? from - 1) + 1;
    return (await this.#genuineFrom(next, Infinity))?.number ?? next;
  }

  /** The last seal from before a time of the steady clock. */
  lastBefore(steady: number): Promise<Seal | undefined> {
    return this.#lastThat((seal) => steadyOf(seal) < steady, 1);
  }

  async covering(position: Position, from?: number): Promise<FullSeal> {
    const seal = readFullSeal(await this.#text(await this.firstToReach(position, from)), this.signer);
    if (seal && covers(seal, position)) return seal;
    throw new Refused('a seal is missing or altered; run "signalbox audit verify"');
  }

  #reach(end: ChainEnd): ChainEnd {
    if (end.seal) this.clock.witness(steadyOf(end.seal));
    this.#end = end;
    return end;
  }

  /** For a condition that holds up to some seal, and for none after it. */
  async #lastThat(holds: (seal: Seal) => boolean, from: number): Promise<Seal | undefined> {
    let last: Seal | undefined;
    let [low, high] = [from, (await this.end()).sequence + 1];
    while (low < high) {
      const middle = Math.floor((low + high) / 2);
      const seal = await this.#genuineFrom(middle, high);
      if (seal && holds(seal)) [last, low] = [seal, seal.number + 1];
      else high = middle;
    }
    return last;
  }

  async #genuineFrom(number: number, before: number): Promise<Seal | undefined> {
    const message = await nextMessage(this.store, SEALS.name, number);
    if (!message || message.seq >= before) return undefined;
    const seal = readSeal(message.string(), this.signer);
    return seal?.number === message.seq ? seal : this.#genuineFrom(message.seq + 1, before);
  }

  async #text(seq: number): Promise<string> {
    return (await this.store.manager.streams.getMessage(SEALS.name, { seq }))?.string() ?? '';
  }
}

export const covers = ({ after, through }: Seal, { stream, sequence }: Position): boolean =>
  after[stream] < sequence && sequence <= through[stream];
