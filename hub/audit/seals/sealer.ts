import { now } from '../../../schemas/records.ts';
import { Turns } from '../../basics/turns.ts';
import { FORMAT } from '../../store/format/label.ts';
import { perStream, STREAMS, type Stream } from '../../store/format/streams.ts';
import type { Index } from '../../store/index/index.ts';
import type { Journal } from '../../store/journal/journal.ts';
import type { State } from '../../store/state/state.ts';
import { restoreMark } from './restore-mark.ts';
import { type Expiry, type Seal, writeSeal } from './seal.ts';
import type { Seals } from './seals.ts';

interface Parts {
  state: State;
  index: Index;
  journal: Journal;
}

/** Three streams' worth of entries stay well within the 1 MiB that NATS takes. */
const ENTRIES_PER_STREAM = 1500;
/** A seal of nothing shows that the hub was alive, and that nothing was written. */
const SILENCE_MS = 5 * 60_000;

/** Signs the order of the journal. Any number may run at once, on any hub: the first to write each seal wins. */
export class Sealer {
  readonly #turns = new Turns();
  /** No hub runs during a restore, so it is read once. */
  #restored: number | undefined;

  constructor(
    private readonly parts: Parts,
    private readonly seals: Seals,
  ) {}

  /** Seals all that was written before the call, by any hub. */
  async sealEverything(): Promise<void> {
    await this.parts.journal.caughtUp();
    await this.seal();
  }

  /** Seals all that this hub has indexed by now, and signs an expiry if it is given one. */
  seal(expiry?: Expiry): Promise<void> {
    const { index, journal } = this.parts;
    const wanted = perStream((stream) => index.messages.last(stream)?.sequence ?? 0);
    const hasUnsealed = (stream: Stream, sequence: number) =>
      index.messages.after({ stream, sequence }, 1).some((next) => next.sequence <= wanted[stream]);
    const isDone = ({ through, time }: Seal) =>
      !STREAMS.some((stream) => hasUnsealed(stream, through[stream])) &&
      Math.abs(Date.now() - Date.parse(time)) < SILENCE_MS;

    return this.#turns.take('seal', async () => {
      this.#restored ??= await restoreMark(this.parts.state);
      let unsigned = expiry;
      for (;;) {
        const end = await this.seals.end();
        if (end.seal) journal.sealed = end.seal.through;
        if (end.seal && isDone(end.seal) && !unsigned) return;
        const text = this.#write(end.sequence + 1, end.seal, later(end.seal?.expiry, unsigned));
        if (await this.seals.append(text, end)) unsigned = undefined;
      }
    });
  }

  #write(number: number, previous: Seal | undefined, expiry: Expiry | undefined): string {
    const after = previous?.through ?? perStream(() => 0);
    const fresh = perStream((stream) =>
      this.parts.index.messages.after({ stream, sequence: after[stream] }, ENTRIES_PER_STREAM),
    );
    const through = perStream((stream) => fresh[stream].at(-1)?.sequence ?? after[stream]);
    return writeSeal(
      {
        format: FORMAT,
        number,
        time: now(),
        steady: this.parts.journal.clock.now(),
        restored: this.#restored,
        previous: previous?.hash ?? '',
        after,
        through,
        expiry,
      },
      STREAMS.flatMap((stream) => fresh[stream]),
      this.seals.signer,
    );
  }
}

/** An expiry never goes back, even when two hubs each decided on one. */
function later(signed: Expiry | undefined, asked: Expiry | undefined): Expiry | undefined {
  if (!signed || !asked) return signed ?? asked;
  const furthest = (name: keyof Expiry['through']) => Math.max(signed.through[name], asked.through[name]);
  return {
    before: asked.before,
    through: { ...perStream(furthest), seals: furthest('seals') },
  };
}
