import type { Label } from '../format/label.ts';
import { type Marks, type Position, perStream } from '../format/streams.ts';
import type { Database } from './database.ts';

export const ERASURES_TABLE = `
  CREATE TABLE erasures (sequence INTEGER PRIMARY KEY, trace TEXT NOT NULL, erases TEXT NOT NULL);
  CREATE INDEX erasures_by_trace ON erasures (trace);`;

/** The tombstones, which all lie among the events. */
export class Erasures {
  /** Every write asks whether its trace is erased, so the answer is kept in memory. */
  #traces: Set<string> | undefined;

  constructor(private readonly database: Database) {}

  add(sequence: number, { trace, erases }: Label): void {
    this.database.run('INSERT OR IGNORE INTO erasures VALUES (?, ?, ?)', [
      sequence,
      trace,
      JSON.stringify(erases),
    ]);
    this.#traces?.add(trace);
  }

  has(trace: string): boolean {
    this.#traces ??= new Set(
      this.database.all<{ trace: string }>('SELECT trace FROM erasures').map((row) => row.trace),
    );
    return this.#traces.has(trace);
  }

  /** An erased trace may hold only its tombstones, and the records of who looked at it. */
  forbids({ trace, access, erases }: Pick<Label, 'trace' | 'access' | 'erases'>): boolean {
    return !access && !erases && this.has(trace);
  }

  tombstonesOf(trace: string): Position[] {
    return this.database
      .all<{ sequence: number }>('SELECT sequence FROM erasures WHERE trace = ?', [trace])
      .map(({ sequence }) => ({ stream: 'events', sequence }));
  }

  /** The highest positions that the tombstones up to this event name. */
  reachThrough(sequence: number): Marks {
    return perStream(
      (stream) =>
        this.database.one<{ reach: number | null }>(
          'SELECT max(value) AS reach FROM erasures, json_each(erases, ?) WHERE sequence <= ?',
          [`$.${stream}`, sequence],
        )?.reach ?? 0,
    );
  }

  forget({ stream, sequence }: Position): void {
    if (stream === 'events' && this.database.run('DELETE FROM erasures WHERE sequence = ?', [sequence]) > 0)
      this.reset();
  }

  reset(): void {
    this.#traces = undefined;
  }
}
