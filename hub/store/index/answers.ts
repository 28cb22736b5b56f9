import type { Grade, Score } from '../../../schemas/grades.ts';
import type { AnswerFacts, Label } from '../format/label.ts';
import { among, type Database, type Value } from './database.ts';

const COUNTED = 'verdict IS NOT NULL AND (NOT routine OR mark IS NOT NULL)';
const UNREAD = 'verdict IS NULL AND agent IS NOT NULL';

/**
 * A grade may be followed before its report, and then makes the row. `due` is when to look at what happened next,
 * and `awaits` the reference whose next trace brings that forward. The figures read `answers_counted` alone.
 */
export const ANSWERS_TABLE = `
  CREATE TABLE answers (
    trace TEXT, route TEXT, scope TEXT, agent TEXT, time INTEGER, verdict TEXT, routine INTEGER,
    mark TEXT, score TEXT, due INTEGER, awaits TEXT,
    PRIMARY KEY (trace, route)
  ) WITHOUT ROWID;
  CREATE INDEX answers_counted ON answers (scope, agent, verdict, mark, score, time, routine) WHERE ${COUNTED};
  CREATE INDEX answers_unread ON answers (scope, time) WHERE ${UNREAD};
  CREATE INDEX answers_due ON answers (scope, due) WHERE due IS NOT NULL;
  CREATE INDEX answers_awaiting ON answers (awaits) WHERE awaits IS NOT NULL;`;

const COLUMNS = "trace, route, nullif(scope, '') AS project, agent, time, verdict, mark, score";
const GRADE = "coalesce(mark, score, 'unknown')";

export interface AnswerKey {
  trace: string;
  route: string;
}

export interface IndexedAnswer extends AnswerKey {
  project: string | null;
  agent: string;
  time: number;
  /** A keyed hash. It is missing until the report of an earlier version has been read. */
  verdict: string | null;
  mark: Score | null;
  score: Score | null;
}

export interface AnswerFilter {
  /** `null` stands for events of no project. */
  projects: (string | null)[];
  since: number;
  agent?: string;
  verdict?: string;
  grade?: Grade;
}

export type AnswerGroup = Pick<IndexedAnswer, 'project' | 'agent'> & { verdict: string };

const scopesOf = (projects: AnswerFilter['projects']) => JSON.stringify(projects.map((each) => each ?? ''));

function countedAmong({ projects, since, agent, verdict, grade }: AnswerFilter): [string, Value[]] {
  const conditions = Object.entries({
    [among('scope')]: scopesOf(projects),
    'time >= ?': since,
    'agent = ?': agent,
    'verdict = ?': verdict,
    [`${GRADE} = ?`]: grade,
  }).filter((condition): condition is [string, string | number] => condition[1] !== undefined);
  return [
    `answers INDEXED BY answers_counted WHERE ${[COUNTED, ...conditions.map(([sql]) => sql)].join(' AND ')}`,
    conditions.map(([, value]) => value),
  ];
}

/** One row for each report, with its latest mark and its latest score. */
export class Answers {
  constructor(private readonly database: Database) {}

  add({ trace, project = '', time, kinds, tasks, answer, graded }: Label): void {
    const run = tasks?.[0];
    if (run?.queue === 'runs' && kinds.includes('report')) {
      const { verdict = null, routine, checked, replaces } = answer ?? {};
      this.database.run(
        `INSERT INTO answers (trace, route, scope, agent, time, verdict, routine, due) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)
         ON CONFLICT DO UPDATE SET scope = ?3, agent = ?4, time = ?5, verdict = ?6, routine = ?7, due = ?8`,
        [trace, run.route, project, run.target, time, verdict, routine ? 1 : 0, checked ? time : null],
      );
      if (replaces) {
        const sql = `UPDATE answers SET routine = 1 WHERE route = ? AND ${among('trace')}`;
        this.database.run(sql, [run.route, JSON.stringify(replaces)]);
      }
    }
    if (graded) {
      const column = graded.by === 'person' ? 'mark' : 'score';
      this.database.run(
        `INSERT INTO answers (trace, route, ${column}) VALUES (?1, ?2, nullif(?3, 'none'))
         ON CONFLICT DO UPDATE SET ${column} = excluded.${column}`,
        [trace, graded.route, graded.grade],
      );
    }
  }

  forget(trace: string): void {
    this.database.run('DELETE FROM answers WHERE trace = ?', [trace]);
  }

  ofTrace(trace: string): IndexedAnswer[] {
    const sql = `SELECT ${COLUMNS} FROM answers WHERE trace = ? AND agent IS NOT NULL ORDER BY time`;
    return this.database.all(sql, [trace]);
  }

  /** A group may come several times with one grade, since its marks and scores are counted apart. */
  count(filter: AnswerFilter): (AnswerGroup & { grade: Grade; count: number })[] {
    const [source, values] = countedAmong(filter);
    return this.database.all(
      `SELECT nullif(scope, '') AS project, agent, verdict, ${GRADE} AS grade, count(*) AS count
       FROM ${source} GROUP BY scope, agent, verdict, mark, score`,
      values,
    );
  }

  /** Newest first. */
  find(filter: AnswerFilter, limit: number, before?: AnswerKey & { time: number }): IndexedAnswer[] {
    const [source, values] = countedAmong(filter);
    const { time = Number.MAX_SAFE_INTEGER, trace = '', route = '' } = before ?? {};
    return this.database.all(
      `SELECT ${COLUMNS} FROM ${source} AND (time, trace, route) < (?, ?, ?)
       ORDER BY time DESC, trace DESC, route DESC LIMIT ?`,
      [...values, time, trace, route, limit],
    );
  }

  /** Reports whose labels, being of an earlier version, do not say what they answered. */
  someUnread(limit: number): AnswerKey[] {
    const sql = `SELECT trace, route FROM answers INDEXED BY answers_unread WHERE ${UNREAD} LIMIT ?`;
    return this.database.all(sql, [limit]);
  }

  countUnread({ projects, since }: AnswerFilter): number {
    const sql = `SELECT count(*) AS count FROM answers INDEXED BY answers_unread WHERE ${UNREAD} AND ${among('scope')} AND time >= ?`;
    return this.database.one<{ count: number }>(sql, [scopesOf(projects), since])?.count ?? 0;
  }

  settle({ trace, route }: AnswerKey, { verdict, routine, checked }: AnswerFacts): void {
    this.database.run(
      'UPDATE answers SET verdict = ?, routine = ?, due = iif(?, time, NULL) WHERE trace = ? AND route = ?',
      [verdict, routine ? 1 : 0, checked ? 1 : 0, trace, route],
    );
  }

  /** The most recently due first, so that the past of a rebuilt index does not hold up the present. */
  someDue(projects: string[], now: number, limit: number): IndexedAnswer[] {
    return this.database.all(
      `SELECT ${COLUMNS} FROM answers INDEXED BY answers_due WHERE due <= ? AND ${among('scope')} ORDER BY due DESC LIMIT ?`,
      [now, scopesOf(projects), limit],
    );
  }

  /** With no `next`, the answer is not looked at again. */
  schedule({ trace, route }: AnswerKey, next?: { due: number; awaits?: string }): void {
    const values = [next?.due ?? null, next?.awaits ?? null, trace, route];
    this.database.run('UPDATE answers SET due = ?, awaits = ? WHERE trace = ? AND route = ?', values);
  }

  wake(refs: string[], now: number): void {
    this.database.run(`UPDATE answers SET due = min(due, ?), awaits = NULL WHERE ${among('awaits')}`, [
      now,
      JSON.stringify(refs),
    ]);
  }
}
