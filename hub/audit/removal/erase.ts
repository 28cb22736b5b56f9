import { randomUUID } from 'node:crypto';
import type { NatsConnection } from '@nats-io/transport-node';
import { Refused } from '../../../schemas/errors.ts';
import type { RecordOf } from '../../../schemas/records.ts';
import { Turns } from '../../basics/turns.ts';
import { type Position, perStream, STREAMS, streamName } from '../../store/format/streams.ts';
import type { Index } from '../../store/index/index.ts';
import type { IndexedMessage } from '../../store/index/messages.ts';
import type { IndexedTrace } from '../../store/index/traces.ts';
import { fetchMessage, leaderReached } from '../../store/jetstream/reader.ts';
import type { Store } from '../../store/jetstream/store.ts';
import type { Journal } from '../../store/journal/journal.ts';
import type { Sealer } from '../seals/sealer.ts';
import { OVERWRITES_COMPRESSED, Shredder } from './shredder.ts';

interface Parts {
  nats: NatsConnection;
  store: Store;
  index: Index;
  journal: Journal;
}

/** A tombstone's list lies in a header, and NATS takes 64 KiB of those. */
const POSITIONS_PER_TOMBSTONE = 3000;

/** What a tombstone keeps of its trace. */
export type Buried = Pick<IndexedTrace, 'trace' | 'project' | 'type'>;

export const keyOf = ({ stream, sequence }: Position): string => `${stream} ${sequence}`;

/** The positions that a trace's tombstones name. The index only says where to look: each one is checked. */
export async function erasedPositions(
  { store, index, journal }: Pick<Parts, 'store' | 'index' | 'journal'>,
  trace: string,
): Promise<Set<string>> {
  const positions = new Set<string>();
  for (const tombstone of index.erasures.tombstonesOf(trace)) {
    // This hub may have had the tombstone from a replica that is ahead.
    await leaderReached(store, tombstone);
    const message = await fetchMessage(store, tombstone);
    const label = message && journal.inspect(message).label;
    if (label?.trace !== trace) continue;
    for (const stream of STREAMS)
      for (const sequence of label.erases?.[stream] ?? []) positions.add(keyOf({ stream, sequence }));
  }
  return positions;
}

/** Erases in three steps, any of which may be taken again: a tombstone, its seal, and then the overwriting. */
export class Eraser {
  readonly #turns = new Turns();

  constructor(
    private readonly parts: Parts,
    private readonly sealer: Sealer,
  ) {}

  /** Returns how many messages it overwrote. */
  async erase(trace: IndexedTrace, action: RecordOf<'action'>): Promise<number> {
    if (trace.type === 'action') throw new Refused('the record of an administrative change cannot be erased');
    const { fragile } = await Shredder.of(this.parts);
    if (fragile.length > 0) {
      throw new Refused(
        `nothing was erased: ${fragile.join(', ')} has "compression: s2", where this NATS would destroy other traces too. Upgrade every server to ${OVERWRITES_COMPRESSED} or later.`,
      );
    }
    return this.carryOut(trace, action);
  }

  /** For an erasure that has been allowed already. The store need not hold the trace. */
  async carryOut(trace: Buried, action: RecordOf<'action'>): Promise<number> {
    const { index, journal } = this.parts;
    await journal.caughtUp();
    return this.#turns.take(trace.trace, async () => {
      if (!index.erasures.has(trace.trace)) {
        const content = index.messages.ofTrace(trace.trace).filter(({ role }) => !role);
        await this.#bury(trace, content, [action]);
      }
      return this.#overwrite(trace.trace);
    });
  }

  /** For an erasure that a crash cut short, and for what a run in hand wrote just after its tombstone. */
  async finishAll(): Promise<void> {
    for (const trace of this.parts.index.messages.erasedTraces())
      await this.#turns.take(trace, () => this.#overwrite(trace));
  }

  async #overwrite(id: string): Promise<number> {
    const { index } = this.parts;
    const trace = index.traces.get(id);
    const erased = index.messages.ofTrace(id).filter(({ role }) => role === 'erased');
    // Without its tombstone the trace is expiring, and they go with it.
    if (!trace) return 0;

    const named = await erasedPositions(this.parts, id);
    const unnamed = erased.filter((message) => !named.has(keyOf(message)));
    while (unnamed.length > 0) await this.#bury(trace, unnamed.splice(0, POSITIONS_PER_TOMBSTONE), []);
    await this.sealer.sealEverything();

    const shredder = await Shredder.of(this.parts);
    for (const message of erased) {
      for (const body of message.bodies) await shredder.body(body);
      await shredder.message(streamName(message.stream), message.sequence);
    }
    index.forget(erased);
    return erased.length;
  }

  async #bury({ trace, project, type }: Buried, messages: IndexedMessage[], records: RecordOf<'action'>[]) {
    const named = messages.slice(0, POSITIONS_PER_TOMBSTONE);
    await this.parts.journal.appendAndIndex({
      stream: 'events',
      trace,
      project: project ?? undefined,
      id: randomUUID(),
      opens: { type },
      erases: perStream((stream) =>
        named.flatMap((message) => (message.stream === stream ? message.sequence : [])),
      ),
      records,
    });
  }
}
