import { PROOF_ROUTE } from '../../../schemas/proof.ts';
import type { Label } from '../format/label.ts';
import { among, type Database, type Value } from './database.ts';

/** `hub/store/test-history` says what the values mean. All that are not numbers are keyed hashes, or encrypted. */
export const TEST_TABLES = `
  CREATE TABLE test_backlog (trace TEXT PRIMARY KEY, sequence INTEGER, scope TEXT, time INTEGER, version INTEGER);
  CREATE INDEX test_backlog_by_scope ON test_backlog (scope, time);
  CREATE TABLE test_results (
    sequence INTEGER PRIMARY KEY, trace TEXT NOT NULL UNIQUE, scope TEXT NOT NULL, time INTEGER NOT NULL,
    job TEXT NOT NULL, number INTEGER NOT NULL, line TEXT NOT NULL, target TEXT, revision TEXT,
    list TEXT, keeper TEXT, facts TEXT NOT NULL, changes TEXT
  );
  CREATE INDEX test_results_by_scope ON test_results (scope);
  CREATE INDEX test_results_by_build ON test_results (job, number);
  CREATE INDEX test_results_by_line ON test_results (line);
  CREATE INDEX test_results_by_job_and_line ON test_results (job, line);
  CREATE INDEX test_results_by_target ON test_results (target) WHERE target IS NOT NULL;
  CREATE INDEX test_results_by_revision ON test_results (revision);
  CREATE INDEX test_results_by_list ON test_results (list, keeper, time);
  CREATE TABLE test_lists (id TEXT NOT NULL PRIMARY KEY, anchor TEXT NOT NULL, entries TEXT NOT NULL);
  CREATE INDEX test_lists_by_anchor ON test_lists (anchor, id);
  CREATE TABLE test_failures (
    sequence INTEGER, test TEXT, retried INTEGER, signature TEXT NOT NULL, numbers TEXT NOT NULL,
    PRIMARY KEY (sequence, test, retried)
  ) WITHOUT ROWID;
  CREATE INDEX test_failures_by_test ON test_failures (test, sequence);`;

/** A trace whose test result has not been read since it last grew. */
export interface Unread {
  trace: string;
  sequence: number;
  scope: string;
  time: number;
  version: number;
}

/** Where a whole list of tests can be had again: in its result's own record, or only by reading its upload anew. */
export type Keeper = 'record' | 'upload';

export interface ResultRow extends Omit<Unread, 'version'> {
  job: string;
  number: number;
  line: string;
  target: string | null;
  revision: string | null;
  list: string | null;
  keeper: Keeper | null;
  facts: string;
  changes: string | null;
}

export interface FailureRow {
  sequence: number;
  test: string;
  retried: 0 | 1;
  signature: string;
  numbers: string;
}

export interface ListRow {
  id: string;
  anchor: string;
  entries: string;
}

export interface ResultFilter {
  job?: string;
  number?: number;
  lines?: string[];
  revisions?: string[];
  sequences?: number[];
  /** A `sequence`. */
  through?: number;
  limit: number;
}

const RESULT_COLUMNS = 'sequence trace scope time job number line target revision list keeper facts changes';
const FAILURE_COLUMNS = 'sequence test retried signature numbers';

/** The tables of the tests' history. Labels only say which traces to read; `TestHistory` reads them. */
export class TestResults {
  constructor(private readonly database: Database) {}

  /** A dispatch may hold more of the result than the webhook did, and a proof adds to it. */
  note({ trace, opens, kinds, tasks }: Label): void {
    const isProof = kinds.includes('report') && tasks?.[0]?.route === PROOF_ROUTE;
    if (opens?.type !== 'test_result' && !kinds.includes('dispatch') && !isProof) return;
    this.database.run(
      `INSERT INTO test_backlog SELECT trace, sequence, scope, time, 0 FROM traces
       WHERE trace = ? AND type = 'test_result' AND outcome != 'erased'
       ON CONFLICT DO UPDATE SET version = version + 1`,
      [trace],
    );
  }

  someUnread(limit: number): Unread[] {
    return this.database.all('SELECT * FROM test_backlog ORDER BY rowid DESC LIMIT ?', [limit]);
  }

  unreadIn(scopes: string[], since: number): Unread[] {
    return this.database.all(`SELECT * FROM test_backlog WHERE ${among('scope')} AND time >= ?`, [
      JSON.stringify(scopes),
      since,
    ]);
  }

  isUnread({ trace }: Unread): boolean {
    return this.database.one('SELECT 1 FROM test_backlog WHERE trace = ?', [trace]) !== undefined;
  }

  /** Keeps what was read, unless the trace has been removed meanwhile. If it has grown, it stays unread. */
  settle(unread: Unread, read?: { row: ResultRow; failures: FailureRow[]; list?: ListRow }): void {
    if (!this.isUnread(unread)) return;
    const { trace, version } = unread;
    const formerList = this.#remove(trace);
    if (read) {
      const { row, failures, list } = read;
      if (list) this.#insert('test_lists', [list]);
      this.#insert('test_results', [row]);
      this.#insert('test_failures', failures);
    }
    this.#dropIfUnused(formerList);
    this.database.run('DELETE FROM test_backlog WHERE trace = ? AND version = ?', [trace, version]);
  }

  forget(trace: string): void {
    this.database.run('DELETE FROM test_backlog WHERE trace = ?', [trace]);
    this.#dropIfUnused(this.#remove(trace));
  }

  /** Every part of the builds that the newest matching results belong to. */
  partsOfBuilds({ job, number, lines, revisions, sequences, through, limit }: ResultFilter): ResultRow[] {
    const conditions = Object.entries({
      'job = ?': job,
      'number = ?': number,
      [among('line')]: lines && JSON.stringify(lines),
      [among('revision')]: revisions && JSON.stringify(revisions),
      [among('sequence')]: sequences && JSON.stringify(sequences),
      'sequence <= ?': through,
    }).filter((condition): condition is [string, string | number] => condition[1] !== undefined);
    return this.#many<ResultRow>(
      RESULT_COLUMNS,
      `SELECT * FROM test_results WHERE (job, number) IN (
         SELECT job, number FROM test_results WHERE ${conditions.map(([sql]) => sql).join(' AND ')}
         ORDER BY sequence DESC LIMIT ?
       ) ORDER BY sequence`,
      [...conditions.map(([, value]) => value), limit],
    );
  }

  /** The `sequence` of each. */
  newestIn(scope: string, limit: number, through: number): number[] {
    return this.database
      .all<ResultRow>(
        'SELECT sequence FROM test_results WHERE scope = ? AND sequence <= ? ORDER BY sequence DESC LIMIT ?',
        [scope, through, limit],
      )
      .map(({ sequence }) => sequence);
  }

  isTarget(line: string): boolean {
    return this.database.one('SELECT 1 FROM test_results WHERE target = ?', [line]) !== undefined;
  }

  failuresIn(sequences: number[]): FailureRow[] {
    return this.#many(FAILURE_COLUMNS, `SELECT * FROM test_failures WHERE ${among('sequence')}`, [
      JSON.stringify(sequences),
    ]);
  }

  /** Newest first. */
  failuresOf(test: string, limit: number, through: number): FailureRow[] {
    return this.#many(
      FAILURE_COLUMNS,
      'SELECT * FROM test_failures WHERE test = ? AND sequence <= ? ORDER BY sequence DESC LIMIT ?',
      [test, through, limit],
    );
  }

  list(id: string): string | undefined {
    return this.database.one<ListRow>('SELECT entries FROM test_lists WHERE id = ?', [id])?.entries;
  }

  /** The newest lists that begin with one of these tests, and that a trace of the period still keeps. */
  listsLike(filter: { anchors: string[]; keepers: Keeper[]; since: number; limit: number }): string[] {
    const { anchors, keepers, since, limit } = filter;
    return this.database
      .all<{ id: string }>(
        `SELECT id FROM test_lists CROSS JOIN test_results ON list = id
         WHERE ${among('anchor')} AND ${among('keeper')} AND time >= ?
         GROUP BY id ORDER BY max(time) DESC LIMIT ?`,
        [JSON.stringify(anchors), JSON.stringify(keepers), since, limit],
      )
      .map(({ id }) => id);
  }

  /** The driver hands over one long text several times as fast as many rows. */
  #many<Row>(columns: string, query: string, values: Value[]): Row[] {
    const row = `json_object(${columns.replace(/\w+/g, "'$&',$&").replaceAll(' ', ',')})`;
    const found = this.database.one<{ json: string }>(
      `SELECT json_group_array(${row}) AS json FROM (${query})`,
      values,
    );
    return JSON.parse(found?.json ?? '[]');
  }

  #insert<Row extends Record<keyof Row, Value>>(table: string, rows: Row[]): void {
    for (const row of rows) {
      const columns = Object.keys(row);
      this.database.run(
        `INSERT OR IGNORE INTO ${table} (${columns.join()}) VALUES (${columns.map(() => '?').join()})`,
        Object.values(row),
      );
    }
  }

  /** Returns the list that the result used. */
  #remove(trace: string): string | null {
    const row = this.database.one<ResultRow>('SELECT sequence, list FROM test_results WHERE trace = ?', [
      trace,
    ]);
    if (!row) return null;
    this.database.run('DELETE FROM test_failures WHERE sequence = ?', [row.sequence]);
    this.database.run('DELETE FROM test_results WHERE sequence = ?', [row.sequence]);
    return row.list;
  }

  #dropIfUnused(list: string | null): void {
    if (list === null) return;
    this.database.run(
      'DELETE FROM test_lists WHERE id = ? AND NOT EXISTS (SELECT 1 FROM test_results WHERE list = ?)',
      [list, list],
    );
  }
}
