import { existsSync, rmSync, truncateSync } from 'node:fs';
import Sqlite from 'libsql';
import { codeOf, messageOf, Unavailable, UsageError } from '../../../schemas/errors.ts';

export type Value = string | number | null;

/** Takes its list as one JSON value, so one prepared statement serves lists of any length. */
export const among = (column: string) => `${column} IN (SELECT value FROM json_each(?))`;

const isDamage = (error: unknown) => /^SQLITE_(CORRUPT|NOTADB|IOERR_(SHORT_)?READ)/.test(`${codeOf(error)}`);
const isDiskTrouble = (error: unknown) => /^SQLITE_(FULL|IOERR|CANTOPEN|READONLY)/.test(`${codeOf(error)}`);

function connect(file: string): Sqlite.Database {
  const sqlite = new Sqlite(file, { timeout: 2000 });
  try {
    sqlite.exec('PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL');
    sqlite.exec('PRAGMA cache_size = -16000; PRAGMA wal_autocheckpoint = 8000; BEGIN EXCLUSIVE; COMMIT');
    return sqlite;
  } catch (error) {
    sqlite.close();
    throw error;
  }
}

/** The index is derived, so a damaged file is simply replaced. */
function replace(file: string): Sqlite.Database {
  for (const part of [file, `${file}-wal`].filter(existsSync)) {
    // The driver holds it open until its statements are collected, and the new file needs the room.
    truncateSync(part);
    rmSync(part);
  }
  return connect(file);
}

function open(file: string): Sqlite.Database {
  try {
    return connect(file);
  } catch (error) {
    if (isDamage(error)) return replace(file);
    if (`${codeOf(error)}`.startsWith('SQLITE_BUSY'))
      throw new UsageError(`Another hub is using ${file}. Stop it, or give this one its own dataDir.`);
    throw isDiskTrouble(error) ? new UsageError(`Cannot write ${file}: ${messageOf(error)}.`) : error;
  }
}

/**
 * The index's SQLite file. Opening it takes a lock, which the system frees however the process ends.
 * A failure undoes the open transaction, and closes the file to all but `maintain`: an old answer would be a wrong one.
 */
export class Database {
  whyUnusable: string | undefined;
  #sqlite: Sqlite.Database;
  readonly #statements = new Map<string, Sqlite.Statement>();
  #isDamaged = false;
  #isInMaintenance = false;

  constructor(
    private readonly file: string,
    private readonly onFailure: (error: unknown) => void,
  ) {
    this.#sqlite = open(file);
  }

  execute(sql: string): void {
    this.#use(() => this.#sqlite.exec(sql));
  }

  /** Returns how many rows changed. */
  run(sql: string, values: Value[] = []): number {
    return this.#use(() => this.#prepare(sql).run(values).changes);
  }

  one<Row>(sql: string, values: Value[] = []): Row | undefined {
    return this.#use(() => this.#prepare(sql).get(values) as Row | undefined);
  }

  all<Row>(sql: string, values: Value[] = []): Row[] {
    return this.#use(() => this.#prepare(sql).all(values) as Row[]);
  }

  /** For the index's own changes. Whatever `work` throws is a failure, since it may have done half of its job. */
  maintain<Result>(work: () => Result): Result {
    if (this.#isInMaintenance) return work();
    this.#isInMaintenance = true;
    try {
      return work();
    } catch (error) {
      throw this.fail(error);
    } finally {
      this.#isInMaintenance = false;
    }
  }

  fail(cause: unknown): Unavailable {
    this.#isDamaged ||= isDamage(cause);
    try {
      if (this.#sqlite.open && this.#sqlite.inTransaction) this.#sqlite.exec('ROLLBACK');
    } catch {
      this.#isDamaged = true;
    }
    this.whyUnusable = this.#isDamaged
      ? 'the index was damaged, and is being rebuilt from the journal'
      : `the index cannot be written (${isDiskTrouble(cause) ? messageOf(cause) : "the hub's log has the cause"})`;
    this.onFailure(cause);
    return new Unavailable(this.whyUnusable, { cause });
  }

  replaceIfDamaged(): void {
    if (!this.#isDamaged) return;
    const fresh = replace(this.file);
    this.close();
    this.#sqlite = fresh;
    this.#isDamaged = false;
  }

  close(): void {
    this.#statements.clear();
    this.#sqlite.close();
  }

  #use<Result>(work: () => Result): Result {
    if (this.#isInMaintenance) return work();
    if (this.whyUnusable) throw new Unavailable(this.whyUnusable);
    try {
      return work();
    } catch (error) {
      throw isDamage(error) || isDiskTrouble(error) ? this.fail(error) : error;
    }
  }

  #prepare(sql: string): Sqlite.Statement {
    const statement = this.#statements.get(sql) ?? this.#sqlite.prepare(sql);
    this.#statements.set(sql, statement);
    return statement;
  }
}
