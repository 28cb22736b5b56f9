import { LRUCache } from 'lru-cache';
import type { Logger } from 'pino';
import { Refused, Unavailable } from '../../../schemas/errors.ts';
import type { RecordKind, TraceRecord } from '../../../schemas/records.ts';
import { encrypt } from '../format/cipher.ts';
import { FORMAT, type Label } from '../format/label.ts';
import {
  authenticLabel,
  contextOf,
  digestOf,
  isSameMessage,
  proofOf,
  type StoredMessage,
} from '../format/message.ts';
import { packRecords, unpackRecords } from '../format/payload.ts';
import { type Marks, type Position, perStream, type Stream, subjectOf } from '../format/streams.ts';
import type { Index } from '../index/index.ts';
import type { IndexedMessage } from '../index/messages.ts';
import { readBody, storeBody } from '../jetstream/bodies.ts';
import { publish } from '../jetstream/publish.ts';
import { fetchMessage, leaderReached } from '../jetstream/reader.ts';
import type { Store } from '../jetstream/store.ts';
import type { Keyring } from '../keys/keyring.ts';
import { Following } from './following.ts';
import { SteadyClock } from './steady-clock.ts';

const RECENT_BYTES = 16 * 1024 * 1024;
const MOST_UNDER_WAY = 500;

/** What is written in one message: some records of one trace, and what the index should know about them. */
export interface Entry extends Omit<Label, 'format' | 'time' | 'key' | 'kinds' | 'bodies'> {
  stream: Stream;
  records: TraceRecord[];
}

export interface Written extends Position {
  /** A message with this id was there already, and it is the one that counts. */
  duplicate: boolean;
}

interface Inspection {
  digest: string;
  /** Missing unless a hub wrote the message, and nothing in it has changed. */
  label: Label | undefined;
}

/** The queue and the audit log in one: encrypted, append-only, and followed into the index. */
export class Journal {
  /** How far the latest seal that this hub has seen reaches. */
  sealed: Marks = perStream(() => 0);
  /** Set from the latest seal. */
  readonly clock = new SteadyClock();
  /** While this is set, no new event is taken. Work in hand, and people's actions, still are. */
  whyFull: string | undefined;
  readonly #following: Following;
  readonly #proofKey: Buffer;
  /** Work usually follows its cause within moments, which spares reading that back from NATS. By digest. */
  readonly #recent = new LRUCache<string, TraceRecord[]>({ maxSize: RECENT_BYTES });
  /** This hub's own messages, by proof, until it follows them. Comparing one costs less than proving it again. */
  readonly #underWay = new LRUCache<string, Inspection & { message: StoredMessage }>({ max: MOST_UNDER_WAY });

  private constructor(
    private readonly store: Store,
    private readonly keyring: Keyring,
    private readonly index: Index,
    private readonly log: Logger,
  ) {
    this.#proofKey = keyring.derive('proofs');
    this.#following = new Following(store, index, log, (position, message) => this.#index(position, message));
  }

  /** Resolves once the index has caught up, unless that cannot be written. */
  static async open(store: Store, keyring: Keyring, index: Index, log: Logger): Promise<Journal> {
    const journal = new Journal(store, keyring, index, log);
    await journal.#following.start();
    return journal;
  }

  /** Resolves once the entry is on disk. Fails with `Unavailable`, after which it may or may not be. */
  async append({ stream, records, ...facts }: Entry): Promise<Written> {
    if (this.index.erasures.forbids(facts)) throw new Refused(`trace ${facts.trace} was erased`);
    if (this.whyFull && facts.opens && facts.opens.type !== 'action' && !facts.erases)
      throw new Unavailable(this.whyFull);

    const keyId = await this.keyring.currentKeyId();
    const key = await this.keyring.traceKey(keyId, facts.trace);
    const { plaintext, bodies } = await packRecords(records, key);
    for (const [name, body] of bodies) await storeBody(this.store, facts.trace, name, body);

    const label: Label = {
      format: FORMAT,
      ...facts,
      time: Date.now(),
      key: keyId,
      kinds: records.map(({ kind }) => kind),
    };
    if (bodies.size > 0) label.bodies = [...bodies.keys()];
    const head = { subject: subjectOf(stream, facts.project), label: JSON.stringify(label) };
    const payload = encrypt(key, plaintext, contextOf(head));
    const digest = digestOf({ payload, ...head });
    if (bodies.size === 0) this.#recent.set(digest, records, { size: plaintext.length });

    const message = { payload, proof: proofOf(digest, this.#proofKey), ...head };
    this.#underWay.set(message.proof, { message, digest, label });
    const ack = await publish(this.store.client, message, `${facts.trace}.${facts.id}`);
    return { stream, sequence: ack.seq, duplicate: ack.duplicate };
  }

  /** As `append`, but also waits until this hub's index shows the entry. */
  async appendAndIndex(entry: Entry): Promise<Written> {
    const written = await this.append(entry);
    await this.#following.reached(written);
    return written;
  }

  /** A trace's records, oldest first. They may be shared with other readers, so leave them unchanged. */
  async read(trace: string, kinds?: readonly RecordKind[]): Promise<TraceRecord[]> {
    const isWanted = (kind: RecordKind) => !kinds || kinds.includes(kind);
    const messages = this.index.messages
      .ofTrace(trace)
      .filter((message) => message.counts && message.kinds.some(isWanted));
    const records = await Promise.all(
      messages.map((message) => this.#recent.get(message.digest) ?? this.#load(message, kinds)),
    );
    return records.flat().filter((record) => isWanted(record.kind));
  }

  /** The message as it is stored. Fails with `Refused` unless it is the one that was indexed. */
  async fetch(indexed: IndexedMessage): Promise<StoredMessage> {
    let message = await fetchMessage(this.store, indexed);
    if (!message) {
      await leaderReached(this.store, indexed);
      message = await fetchMessage(this.store, indexed);
    }
    if (message && digestOf(message) === indexed.digest) return message;
    throw new Refused(
      `a record of trace ${indexed.trace} is missing or altered; run "signalbox audit verify"`,
    );
  }

  unpack(message: StoredMessage, kinds?: readonly RecordKind[]): Promise<TraceRecord[]> {
    return unpackRecords(message, {
      kinds,
      traceKey: ({ key, trace }) => this.keyring.traceKey(key, trace),
      body: (name) => readBody(this.store, name),
    });
  }

  inspect(message: StoredMessage): Inspection {
    const digest = digestOf(message);
    return { digest, label: authenticLabel(message, digest, this.#proofKey) };
  }

  /** Set while the index falls behind, because NATS keeps refusing to deliver. */
  get whyStuck(): string | undefined {
    return this.#following.whyStuck;
  }

  caughtUp(): Promise<void> {
    return this.#following.caughtUp();
  }

  close(): void {
    this.#following.close();
  }

  #index(position: Position, message: StoredMessage): void {
    const own = this.#underWay.get(message.proof);
    this.#underWay.delete(message.proof);
    const { digest, label } = own && isSameMessage(own.message, message) ? own : this.inspect(message);
    if (!label)
      this.log.error(position, 'The journal holds a message that no hub wrote, or that was altered');
    this.index.add(position, digest, label);
    if (label?.erases) this.#recent.clear();
  }

  async #load(indexed: IndexedMessage, kinds?: readonly RecordKind[]): Promise<TraceRecord[]> {
    return this.unpack(await this.fetch(indexed), kinds);
  }
}
