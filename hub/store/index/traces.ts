import { OUTCOMES, type Outcome, TRACE_TYPES, type TraceType } from '../../../schemas/api/traces.ts';
import type { Label } from '../format/label.ts';
import { among, type Database, type Value } from './database.ts';
import { CLOCK_SKEW_MS, type IndexedMessage, type Messages } from './messages.ts';
import type { Tasks } from './tasks.ts';

/** `scope` is the project, or '' for none: unlike NULL, that can stand in a list of wanted values. */
export const TRACES_TABLES = `
  CREATE TABLE traces (
    sequence INTEGER PRIMARY KEY, trace TEXT NOT NULL UNIQUE, time INTEGER NOT NULL, type TEXT NOT NULL,
    scope TEXT NOT NULL, connection TEXT, status TEXT, outcome TEXT NOT NULL
  );
  CREATE INDEX traces_by_facets ON traces (scope, type, outcome);
  CREATE TABLE refs (ref TEXT, time INTEGER, trace TEXT, PRIMARY KEY (ref, time, trace)) WITHOUT ROWID;`;

const COLUMNS = "sequence, traces.trace, traces.time, type, nullif(scope, '') AS project, connection, status";

/** Each project once, by leaping through the index. */
const SCOPES = `
  WITH RECURSIVE scopes (name) AS (
    SELECT min(scope) FROM traces
    UNION ALL SELECT (SELECT min(scope) FROM traces WHERE scope > name) FROM scopes WHERE name IS NOT NULL
  ) SELECT nullif(name, '') AS project FROM scopes WHERE name IS NOT NULL`;

export interface IndexedTrace {
  /** The position of its first message among the events. */
  sequence: number;
  trace: string;
  time: number;
  type: TraceType;
  project: string | null;
  connection: string | null;
  status: string | null;
}

export interface TraceFilter {
  trace?: string;
  /** `null` stands for events of no project. */
  projects?: (string | null)[];
  connections?: string[];
  type?: string;
  status?: string;
  outcome?: Outcome;
  /** It has a report by this agent. */
  agent?: string;
  /** A trace must have all of them. Put the rarest first. */
  refs?: string[];
  /** A trace must have one of them. */
  anyRef?: string[];
  since?: number;
  /** Each is a `sequence`. */
  before?: number;
  after?: number;
  oldestFirst?: boolean;
  limit: number;
}

/** One row for each trace, and the keyed hashes by which it can be found. */
export class Traces {
  /** A busy trace changes several times a second, so its outcome is worked out once, when it is needed. */
  readonly #unsettled = new Set<string>();

  constructor(
    private readonly database: Database,
    private readonly messages: Messages,
    private readonly tasks: Tasks,
  ) {}

  add(sequence: number, { trace, time, project, opens, erases, tasks, refs = [] }: Label): void {
    if (opens) {
      this.database.run('INSERT OR IGNORE INTO traces VALUES (?, ?, ?, ?, ?, ?, ?, ?)', [
        sequence,
        trace,
        time,
        opens.type,
        project ?? '',
        opens.connection ?? null,
        opens.status ?? null,
        erases ? 'erased' : 'no_work',
      ]);
    }
    if (opens || tasks) this.#unsettled.add(trace);
    for (const ref of refs)
      this.database.run('INSERT OR IGNORE INTO refs VALUES (?, ?, ?)', [ref, time, trace]);
  }

  get(trace: string): IndexedTrace | undefined {
    return this.database.one<IndexedTrace>(`SELECT ${COLUMNS} FROM traces WHERE trace = ?`, [trace]);
  }

  outcomeOf(trace: string): Outcome | undefined {
    if (this.#unsettled.has(trace)) this.settleOutcomes();
    return this.database.one<{ outcome: Outcome }>('SELECT outcome FROM traces WHERE trace = ?', [trace])
      ?.outcome;
  }

  /** Those that have traces, whether or not they are still in the config. */
  projects(): (string | null)[] {
    return this.database.all<Pick<IndexedTrace, 'project'>>(SCOPES).map(({ project }) => project);
  }

  /** Newest first, unless asked otherwise. */
  find(filter: TraceFilter): IndexedTrace[] {
    const found = this.#select(filter);
    if (!filter.refs?.length || filter.oldestFirst) return found;
    // References lie in the order of their dates, so those from a clock that was ahead would stay the newest.
    const present = Date.now() + CLOCK_SKEW_MS;
    const others = found.some(({ time }) => time > present) ? this.#select(filter, present) : [];
    const all = new Map([...found, ...others].map((each) => [each.trace, each]));
    return [...all.values()].sort((a, b) => b.sequence - a.sequence).slice(0, filter.limit);
  }

  #select(filter: TraceFilter, referredToUntil?: number): IndexedTrace[] {
    const { trace, projects, type, status, outcome, agent, refs = [], anyRef, since, before, after } = filter;
    if (outcome) this.settleOutcomes();
    const conditions = ['TRUE'];
    const values: Value[] = [];
    const require = (condition: string, value: Value | readonly string[] | undefined) => {
      if (value === undefined) return;
      conditions.push(condition);
      values.push(typeof value === 'object' ? JSON.stringify(value) : value);
    };

    const [rarest, ...others] = refs;
    require('refs.ref = ?', rarest);
    require('refs.time <= ?', referredToUntil);
    for (const ref of others) require('traces.trace IN (SELECT trace FROM refs WHERE ref = ?)', ref);
    require(`traces.trace IN (SELECT trace FROM refs WHERE ${among('ref')})`, anyRef);
    require('traces.trace = ?', trace);
    require('status = ?', status);
    require(among('connection'), filter.connections);
    require('traces.time >= ?', since);
    // These change no answer, but end the scan where the period begins.
    if (since !== undefined && rarest) require('refs.time >= ?', since - CLOCK_SKEW_MS);
    else if (since !== undefined)
      require('sequence > ?', this.messages.lastBefore('events', since - CLOCK_SKEW_MS));
    require('sequence < ?', before);
    require('sequence > ?', after);
    require(`EXISTS (SELECT 1 FROM tasks WHERE tasks.trace = traces.trace AND state = 'done'
      AND task ->> 'queue' = 'runs' AND task ->> 'target' = ?)`, agent);

    // Given each value of all three facets, SQLite reads just the end of each combination's part of the index.
    const isFaceted = projects !== undefined || type !== undefined || outcome !== undefined;
    if (isFaceted) {
      require(among('scope'), (projects ?? this.projects()).map((project) => project ?? ''));
      require(among('type'), type ? [type] : TRACE_TYPES);
      require(among('outcome'), outcome ? [outcome] : OUTCOMES);
    }

    let from = isFaceted ? 'traces INDEXED BY traces_by_facets' : 'traces';
    if (anyRef || trace) from = 'traces INDEXED BY sqlite_autoindex_traces_1';
    if (rarest) from = 'refs CROSS JOIN traces USING (trace)';
    const order = `${rarest ? 'refs.time' : 'sequence'} ${filter.oldestFirst ? 'ASC' : 'DESC'}`;
    return this.database.all<IndexedTrace>(
      `SELECT ${rarest ? 'DISTINCT' : ''} ${COLUMNS} FROM ${from} WHERE ${conditions.join(' AND ')} ORDER BY ${order} LIMIT ?`,
      [...values, filter.limit],
    );
  }

  settleOutcomes(): void {
    if (this.#unsettled.size === 0) return;
    this.database.run('UPDATE traces SET outcome = value ->> 1 FROM json_each(?) WHERE trace = value ->> 0', [
      JSON.stringify(this.tasks.outcomesOf([...this.#unsettled])),
    ]);
    this.#unsettled.clear();
  }

  forget(trace: string): void {
    this.database.run('DELETE FROM traces WHERE trace = ?', [trace]);
  }

  forgetRefs({ refs, time, trace = '' }: IndexedMessage): void {
    for (const ref of refs)
      this.database.run('DELETE FROM refs WHERE ref = ? AND time = ? AND trace = ?', [ref, time, trace]);
  }
}
