import type { MessageState, Problem, Verification } from '../../../schemas/api/audit.ts';
import { Unavailable } from '../../../schemas/errors.ts';
import { counted } from '../../../text/wording.ts';
import type { Label } from '../../store/format/label.ts';
import type { StoredMessage } from '../../store/format/message.ts';
import { bodyName, unpackRecords } from '../../store/format/payload.ts';
import type { Position } from '../../store/format/streams.ts';
import type { Index } from '../../store/index/index.ts';
import { readBody } from '../../store/jetstream/bodies.ts';
import type { Store } from '../../store/jetstream/store.ts';
import type { Journal } from '../../store/journal/journal.ts';
import type { Keyring } from '../../store/keys/keyring.ts';
import { erasedPositions, keyOf } from '../removal/erase.ts';
import type { Expiry } from '../seals/seal.ts';
import type { Seals } from '../seals/seals.ts';

interface Parts {
  store: Store;
  keyring: Keyring;
  index: Index;
  journal: Journal;
}

const PROBLEMS_LISTED = 1000;

/** A message, or a body of it, that should be there. */
export interface Absence extends Position {
  trace: string | undefined;
  detail: string;
}

/** Judges what a verification finds, and keeps the count. */
export class Findings {
  readonly messages: Record<MessageState, number> = {
    intact: 0,
    unsealed: 0,
    erased: 0,
    expired: 0,
    missing: 0,
    altered: 0,
  };
  seals = 0;
  #records = 0;
  #problemCount = 0;
  readonly #problems: Problem[] = [];
  readonly #absences: Absence[] = [];
  readonly #triedKeys = new Set<string>();

  constructor(
    private readonly parts: Parts,
    private readonly chain: Seals,
  ) {}

  report(problem: Problem): void {
    if (++this.#problemCount <= PROBLEMS_LISTED) this.#problems.push(problem);
  }

  altered({ stream, sequence }: Position, trace_id: string | undefined, detail: string): void {
    this.messages.altered++;
    this.report({ state: 'altered', trace_id, stream, sequence, detail });
  }

  /** Positions that a seal covers but has no entry for. Nothing excuses them: a hub removes only what is sealed. */
  gaps(first: Position, through: number, count: number): void {
    this.messages.missing += count;
    const detail = `${counted(count, 'message')} between here and ${through} went before being sealed`;
    this.report({ state: 'missing', ...first, detail });
  }

  /** It is judged at the next `settle`. */
  absent(absence: Absence): void {
    this.#absences.push(absence);
  }

  /** A message that is as it was written. It is still only as good as its key and its bodies. */
  async genuine(
    position: Position,
    message: StoredMessage,
    label: Label,
    state: 'intact' | 'unsealed',
  ): Promise<void> {
    const { trace, key, bodies = [], kinds } = label;
    if (!this.#triedKeys.has(key)) await this.#tryKey(position, message, label);
    for (const name of bodies) {
      const body = await readBody(this.parts.store, name);
      if (body && bodyName(body) === name) continue;
      return this.absent({ ...position, trace, detail: `its stored body ${name} is missing or altered` });
    }
    this.messages[state]++;
    this.#records += kinds.length;
  }

  /** Removing a data key destroys a day's records without touching one, so each key must open its first message. */
  async #tryKey(position: Position, message: StoredMessage, { key, trace }: Label): Promise<void> {
    this.#triedKeys.add(key);
    try {
      await unpackRecords(message, {
        kinds: [],
        traceKey: () => this.parts.keyring.storedTraceKey(key, trace),
        body: (name) => readBody(this.parts.store, name),
      });
    } catch (error) {
      if (error instanceof Unavailable) throw error;
      const detail = `the data key ${key} is gone or was replaced, so what it encrypted cannot be read`;
      this.report({ state: 'missing', trace_id: trace, ...position, detail });
    }
  }

  /** Erasure and expiry go on meanwhile. Each is written before it removes anything, so look for them afterwards. */
  async settle(): Promise<void> {
    if (this.#absences.length === 0) return;
    await this.parts.journal.caughtUp();
    const absences = this.#absences.splice(0);
    const erased = new Map<string, Set<string>>();
    for (const { trace } of absences)
      if (trace && !erased.has(trace)) erased.set(trace, await erasedPositions(this.parts, trace));
    // Last, since a tombstone can itself expire.
    const expired = await this.expired();
    for (const { trace, detail, ...position } of absences) {
      if (position.sequence <= (expired?.[position.stream] ?? 0)) this.messages.expired++;
      else if (trace && erased.get(trace)?.has(keyOf(position))) this.messages.erased++;
      else {
        this.messages.missing++;
        this.report({ state: 'missing', trace_id: trace, ...position, detail });
      }
    }
  }

  async expired(): Promise<Expiry['through'] | undefined> {
    return (await this.chain.end()).seal?.expiry?.through;
  }

  conclude(copies: number): Verification {
    return {
      ok: this.#problemCount === 0,
      messages: this.messages,
      records: this.#records,
      seals: this.seals,
      key: this.chain.signer.id,
      copies,
      problem_count: this.#problemCount,
      problems: this.#problems,
    };
  }
}
