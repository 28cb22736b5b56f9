import type { VerifyLine } from '../../../schemas/api/audit.ts';
import {
  type Marks,
  perStream,
  SEALS,
  STREAMS,
  type Stream,
  streamName,
} from '../../store/format/streams.ts';
import type { Index } from '../../store/index/index.ts';
import { lastSequence, readStream } from '../../store/jetstream/reader.ts';
import type { Store } from '../../store/jetstream/store.ts';
import type { Journal } from '../../store/journal/journal.ts';
import type { Keyring } from '../../store/keys/keyring.ts';
import type { AuditParts } from '../parts.ts';
import { entryOf, type FullSeal, readFullSeal, type Seal, type SealEntry } from '../seals/seal.ts';
import { Cursor } from './cursor.ts';
import { Findings } from './findings.ts';

interface Parts {
  store: Store;
  keyring: Keyring;
  index: Index;
  journal: Journal;
}

const PROGRESS_MS = 250;
const FORGED = 'no hub wrote the message, or it was changed before it was sealed';
const CHANGED = 'the message is not the one that was sealed';
const DISPLACED = 'another message has its place: one was moved, or the stream was cut and has grown again';

const sum = (marks: Marks) => STREAMS.reduce((total, stream) => total + marks[stream], 0);

/**
 * Reads the seals and the three streams side by side, in constant memory, and trusts nothing that the index says.
 * `ownCopy` is a seal that the auditor kept.
 */
export async function* verifyJournal(
  parts: Parts,
  { seals, copy }: AuditParts,
  ownCopy?: string,
): AsyncGenerator<VerifyLine> {
  const findings = new Findings(parts, seals);
  const copies = await copy.all();
  if (ownCopy !== undefined) copies.set('the seal that you gave', ownCopy);
  for (const [name, text] of copies) {
    const contradiction = await copy.contradiction(text);
    if (contradiction)
      findings.report({ state: 'rolled_back', stream: 'seals', detail: `${name} ${contradiction}` });
  }

  const end = await seals.end();
  const gone = end.seal?.expiry?.through ?? { ...perStream(() => 0), seals: 0 };
  const ends = perStream(() => 0);
  for (const stream of STREAMS) ends[stream] = await lastSequence(parts.store, streamName(stream));
  findings.messages.expired = sum(gone);

  const cursors = perStream(
    (stream) => new Cursor(parts, stream, { after: gone[stream], through: ends[stream] }),
  );
  const walk = new Walk(cursors, findings, gone.seals);
  let toldAt = 0;
  try {
    for await (const batch of readStream(parts.store, SEALS.name, {
      after: gone.seals,
      through: end.sequence,
      batch: 40,
    })) {
      for (const message of batch) {
        await walk.meet(message.seq, readFullSeal(message.string(), seals.signer));
        if (performance.now() - toldAt < PROGRESS_MS) continue;
        toldAt = performance.now();
        const done = sum(perStream((stream) => cursors[stream].position));
        yield { progress: { done: done - sum(gone), total: sum(ends) - sum(gone) } };
      }
    }
    await walk.finish(end.sequence, ends);
  } finally {
    await Promise.all(STREAMS.map((stream) => cursors[stream].close()));
  }
  yield { result: findings.conclude(copies.size) };
}

class Walk {
  #previous: Seal | undefined;

  constructor(
    private readonly cursors: Record<Stream, Cursor>,
    private readonly findings: Findings,
    private lastSeal: number,
  ) {}

  /** `seal` is what lies at this sequence, if it is genuine. */
  async meet(sequence: number, seal: FullSeal | undefined): Promise<void> {
    await this.#noSealsThrough(sequence - 1);
    this.lastSeal = sequence;
    const altered = (detail: string) =>
      this.findings.report({ state: 'altered', stream: 'seals', sequence, detail });
    if (seal?.number !== sequence) return altered('the seal was changed or moved, or no hub signed it');
    if (this.#previous?.number === sequence - 1 && seal.previous !== this.#previous.hash)
      altered('the seal does not follow the one before it');
    this.#previous = seal;
    this.findings.seals++;

    const entries = seal.lines.map(entryOf);
    for (const stream of STREAMS) {
      await this.#unsealedThrough(stream, seal.after[stream]);
      await this.#sealedThrough(
        stream,
        seal.through[stream],
        entries.filter((entry) => entry.stream === stream),
      );
    }
    await this.findings.settle();
  }

  async finish(lastSeal: number, ends: Marks): Promise<void> {
    await this.#noSealsThrough(lastSeal);
    for (const stream of STREAMS) await this.#unsealedThrough(stream, ends[stream]);
    await this.findings.settle();
  }

  async #noSealsThrough(last: number): Promise<void> {
    if (last <= this.lastSeal) return;
    const first = Math.max(this.lastSeal, (await this.findings.expired())?.seals ?? 0) + 1;
    if (first > last) return;
    const detail = first === last ? `seal ${last} is gone` : `seals ${first} to ${last} are gone`;
    this.findings.report({ state: 'missing', stream: 'seals', sequence: first, detail });
  }

  async #sealedThrough(stream: Stream, through: number, entries: SealEntry[]): Promise<void> {
    const { findings } = this;
    const after = this.cursors[stream].position;
    const unmet = new Map(
      entries.filter(({ sequence }) => sequence > after).map((entry) => [entry.sequence, entry]),
    );
    const gaps = through - after - unmet.size;
    if (gaps > 0) findings.gaps({ stream, sequence: after + 1 }, through, gaps);

    for await (const batch of this.cursors[stream].take(through)) {
      for (const { sequence, message, digest, label } of batch) {
        const [entry, position] = [unmet.get(sequence), { stream, sequence }];
        unmet.delete(sequence);
        if (!entry) findings.altered(position, label?.trace, 'there was no message here when it was sealed');
        else if (!entry.trace) findings.altered(position, undefined, FORGED);
        else if (label && digest === entry.digest) await findings.genuine(position, message, label, 'intact');
        else findings.altered(position, entry.trace, label ? DISPLACED : CHANGED);
      }
    }
    for (const { sequence, trace } of unmet.values())
      findings.absent({ stream, sequence, trace, detail: 'the message is gone' });
  }

  /** Where there is no seal, each message can still show that a hub wrote it. */
  async #unsealedThrough(stream: Stream, through: number): Promise<void> {
    for await (const batch of this.cursors[stream].take(through)) {
      for (const { sequence, message, label } of batch) {
        if (label) await this.findings.genuine({ stream, sequence }, message, label, 'unsealed');
        else this.findings.altered({ stream, sequence }, undefined, FORGED);
      }
    }
  }
}
