import type { RecordKind } from '../../../schemas/records.ts';
import type { Label } from '../format/label.ts';
import { type Position, STREAMS, type Stream } from '../format/streams.ts';
import type { Database, Value } from './database.ts';

/** Hubs' clocks differ, so a stream is not quite in the order of its times. */
export const CLOCK_SKEW_MS = 5 * 60_000;

/** `rewinds` are the messages at which the clock was put back. */
export const MESSAGES_TABLE = `
  CREATE TABLE messages (
    stream INTEGER, sequence INTEGER, digest TEXT NOT NULL, trace TEXT, id TEXT, time INTEGER, kinds TEXT,
    refs TEXT, bodies TEXT, role TEXT,
    PRIMARY KEY (stream, sequence)
  ) WITHOUT ROWID;
  CREATE UNIQUE INDEX messages_by_trace ON messages (trace, id);
  CREATE INDEX messages_erased ON messages (trace) WHERE role = 'erased';
  CREATE TABLE rewinds (stream INTEGER, sequence INTEGER, PRIMARY KEY (stream, sequence)) WITHOUT ROWID;
  CREATE TRIGGER note_rewind AFTER INSERT ON messages WHEN new.time + ${CLOCK_SKEW_MS} < (
    SELECT time FROM messages WHERE stream = new.stream AND sequence < new.sequence AND time IS NOT NULL
    ORDER BY sequence DESC LIMIT 1
  ) BEGIN INSERT OR IGNORE INTO rewinds VALUES (new.stream, new.sequence); END;`;

/** `erased` belongs to an erased trace, and is gone from the store or soon will be. */
type Role = 'access' | 'tombstone' | 'erased';

export interface IndexedMessage extends Position {
  digest: string;
  /** Missing when no hub wrote the message. */
  trace: string | undefined;
  time: number;
  kinds: RecordKind[];
  refs: string[];
  bodies: string[];
  role: Role | undefined;
  /** False for the repeat of an id that came earlier, and for what was erased or has expired. */
  counts: boolean;
}

interface Span {
  after: number;
  through: number;
}

interface Row {
  stream: 0 | 1 | 2;
  sequence: number;
  digest: string;
  trace: string | null;
  id: string | null;
  time: number | null;
  kinds: string | null;
  refs: string | null;
  bodies: string | null;
  role: Role | null;
}

const listOf = (text: string | null) => (text ? text.split(',') : []);

const fromRow = (row: Row): IndexedMessage => ({
  stream: STREAMS[row.stream],
  sequence: row.sequence,
  digest: row.digest,
  trace: row.trace ?? undefined,
  time: row.time ?? 0,
  kinds: listOf(row.kinds) as RecordKind[],
  refs: listOf(row.refs),
  bodies: listOf(row.bodies),
  role: row.role ?? undefined,
  counts: row.id !== null,
});

function roleOf(label: Label | undefined): Role | null {
  if (label?.erases) return 'tombstone';
  return label?.access ? 'access' : null;
}

/** Where each message of the journal lies. */
export class Messages {
  constructor(private readonly database: Database) {}

  /** Returns whether the message counts. */
  add({ stream, sequence }: Position, digest: string, label: Label | undefined, isErased: boolean): boolean {
    const insert = (id: string | null) =>
      this.database.run('INSERT OR IGNORE INTO messages VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)', [
        STREAMS.indexOf(stream),
        sequence,
        digest,
        label?.trace ?? null,
        id,
        label?.time ?? null,
        label?.kinds.join() ?? null,
        label?.refs?.join() ?? null,
        label?.bodies?.join() ?? null,
        isErased ? 'erased' : roleOf(label),
      ]);
    if (label && !isErased && insert(label.id) > 0) return true;
    insert(null);
    return false;
  }

  /** Causes come before their effects: the streams are in that order, whatever the hubs' clocks said. */
  ofTrace(trace: string): IndexedMessage[] {
    return this.#select('trace = ?', [trace]).sort(
      (a, b) => STREAMS.indexOf(a.stream) - STREAMS.indexOf(b.stream) || a.sequence - b.sequence,
    );
  }

  sequenceOf(trace: string, id: string): number | undefined {
    return this.#select('trace = ? AND id = ?', [trace, id])[0]?.sequence;
  }

  at({ stream, sequence }: Position): IndexedMessage | undefined {
    return this.#select('stream = ? AND sequence = ?', [STREAMS.indexOf(stream), sequence])[0];
  }

  last(stream: Stream): IndexedMessage | undefined {
    return this.#select('stream = ? ORDER BY sequence DESC LIMIT 1', [STREAMS.indexOf(stream)])[0];
  }

  /** The next ones in a stream. */
  after({ stream, sequence }: Position, limit: number): IndexedMessage[] {
    const values = [STREAMS.indexOf(stream), sequence, limit];
    return this.#select('stream = ? AND sequence > ? ORDER BY sequence LIMIT ?', values);
  }

  /** The sequence after which a stream first reaches a time, give or take `CLOCK_SKEW_MS`. */
  lastBefore(stream: Stream, time: number): number {
    return this.spans(stream, time, Number.POSITIVE_INFINITY)[0]?.after ?? this.last(stream)?.sequence ?? 0;
  }

  /** Where the messages of a period lie, give or take `CLOCK_SKEW_MS`. That is one place, unless the clock was put back. */
  spans(stream: Stream, since: number, until: number): Span[] {
    const ends = this.database
      .all<{ sequence: number }>('SELECT sequence FROM rewinds WHERE stream = ? ORDER BY sequence', [
        STREAMS.indexOf(stream),
      ])
      .map(({ sequence }) => sequence - 1)
      .concat(this.last(stream)?.sequence ?? 0);
    return ends
      .map((through, at) => {
        const stretch = { after: ends[at - 1] ?? 0, through };
        return {
          after: this.#lastBefore(stream, since, stretch),
          through: Number.isFinite(until) ? this.#lastBefore(stream, until, stretch) : through,
        };
      })
      .filter(({ after, through }) => after < through);
  }

  #lastBefore(stream: Stream, time: number, { after, through }: Span): number {
    let [low, high] = [after, through];
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      const [message] = this.#select(
        'stream = ? AND sequence BETWEEN ? AND ? AND time IS NOT NULL ORDER BY sequence LIMIT 1',
        [STREAMS.indexOf(stream), middle, through],
      );
      if (message && message.time < time) low = middle;
      else high = middle - 1;
    }
    return low;
  }

  markErased(trace: string): void {
    this.database.run("UPDATE messages SET id = NULL, role = 'erased' WHERE trace = ? AND role IS NULL", [
      trace,
    ]);
  }

  /** Erased traces of which messages may still be in the store. */
  erasedTraces(): string[] {
    return this.database
      .all<{ trace: string }>(
        "SELECT DISTINCT trace FROM messages INDEXED BY messages_erased WHERE role = 'erased'",
      )
      .map(({ trace }) => trace);
  }

  /** Frees the ids of an expired trace, whose webhook may yet come again. Tombstones keep counting. */
  discount(trace: string): void {
    this.database.run("UPDATE messages SET id = NULL WHERE trace = ? AND role IS NOT 'tombstone'", [trace]);
  }

  forget({ stream, sequence }: Position): void {
    this.database.run('DELETE FROM messages WHERE stream = ? AND sequence = ?', [
      STREAMS.indexOf(stream),
      sequence,
    ]);
  }

  #select(condition: string, values: Value[]): IndexedMessage[] {
    return this.database.all<Row>(`SELECT * FROM messages WHERE ${condition}`, values).map(fromRow);
  }
}
