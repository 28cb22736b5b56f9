import type { Outcome } from '../../../schemas/api/traces.ts';
import type { Label, Queue, Task, TaskState } from '../format/label.ts';
import { among, type Database } from './database.ts';

export const TASKS_TABLE = `
  CREATE TABLE tasks (
    trace TEXT, name TEXT, step INTEGER NOT NULL, state TEXT NOT NULL, project TEXT, time INTEGER NOT NULL,
    series TEXT, rank REAL, lane TEXT NOT NULL, ready INTEGER NOT NULL, task TEXT NOT NULL,
    PRIMARY KEY (trace, name)
  ) WITHOUT ROWID;
  CREATE INDEX tasks_open ON tasks (state, lane, ready) WHERE state IN ('pending', 'waiting', 'dead');
  CREATE INDEX tasks_by_series ON tasks (series, rank) WHERE series IS NOT NULL;
  CREATE INDEX tasks_done ON tasks (series) WHERE series IS NOT NULL AND state = 'done';`;

/** A dead letter can outlast its trace in the journal by a little, and a rebuilt index then finds it again. */
const HAS_TRACE = 'trace IN (SELECT trace FROM traces)';
const OPEN = "tasks INDEXED BY tasks_open WHERE state IN ('pending', 'waiting', 'dead')";
const PENDING = `${OPEN} AND state = 'pending'`;

/** The first task of each lane between two names, by leaping through the index. */
const HEADS = `
  WITH RECURSIVE lanes (name) AS (
    SELECT ?1 UNION ALL
    SELECT (SELECT min(lane) FROM ${PENDING} AND lane > lanes.name AND lane < ?2) FROM lanes WHERE name IS NOT NULL
  ) SELECT trace, project, time, task FROM lanes CROSS JOIN tasks
    ON (trace, tasks.name) = (SELECT trace, name FROM ${PENDING} AND lane = lanes.name ORDER BY ready LIMIT 1)`;

export function outcomeOf(tasks: Pick<Task, 'state' | 'queue' | 'ended'>[]): Outcome {
  const has = (state: TaskState, queue?: Queue) =>
    tasks.some((task) => task.state === state && (!queue || task.queue === queue));
  if (has('dead')) return 'dead_letter';
  if (has('waiting')) return 'waiting';
  if (has('pending')) return 'pending';
  const ended = tasks.find((task) => task.ended)?.ended;
  if (ended) return ended;
  if (has('done', 'replies')) return 'replied';
  if (has('done')) return 'reported';
  return tasks.length > 0 ? 'skipped' : 'no_work';
}

export interface TraceTask extends Task {
  trace: string;
  project: string | undefined;
  /** When it took its latest step. */
  time: number;
}

export interface PlacedTask extends TraceTask {
  /** The position of its event in the journal. */
  arrival: number;
}

/** The quota that it is waiting for now. */
export const quotaOf = ({ held, step, quota }: Task): string | undefined =>
  held === step ? quota : undefined;

/** Begins with the project, which is how its lanes are found. */
export const laneOf = (task: TraceTask): string =>
  [task.project ?? '', task.queue, task.route, task.target, quotaOf(task) ?? ''].join(' ');

/** How long it has still to wait. That is never longer than it was asked to, whatever the clock has done since. */
export const waitOf = ({ due, time }: TraceTask): number =>
  due === undefined ? 0 : due - Math.max(time, Date.now());

interface Row {
  trace: string;
  project: string | null;
  time: number;
  task: string;
}

const fromRow = ({ trace, project, time, task }: Row): TraceTask => ({
  trace,
  project: project ?? undefined,
  time,
  ...JSON.parse(task),
});

/** Each task's latest step. There is no order across streams, so steps may arrive in any. */
export class Tasks {
  constructor(private readonly database: Database) {}

  /** Returns the task if this step is news. */
  add({ trace, project, time }: Label, task: Task): TraceTask | undefined {
    const placed = { trace, project, time, ...task };
    const ready = task.due === undefined ? Math.min(task.since, Date.now()) : Date.now() + waitOf(placed);
    const changed = this.database.run(
      `INSERT INTO tasks VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
       ON CONFLICT DO UPDATE SET step = excluded.step, state = excluded.state, time = excluded.time,
         lane = excluded.lane, ready = excluded.ready, task = excluded.task
       WHERE excluded.step > step`,
      [
        trace,
        task.name,
        task.step,
        task.state,
        project ?? null,
        time,
        task.series ?? null,
        task.order ?? null,
        laneOf(placed),
        ready,
        JSON.stringify(task),
      ],
    );
    return changed > 0 ? placed : undefined;
  }

  ofTrace(trace: string): TraceTask[] {
    return this.database
      .all<Row>('SELECT trace, project, time, task FROM tasks WHERE trace = ?', [trace])
      .map(fromRow);
  }

  /** Oldest first. All of them, so use `heads` and `firstIn` for what may be a long backlog. */
  inState(state: Exclude<TaskState, 'done' | 'skipped'>): TraceTask[] {
    return this.database
      .all<Row>(
        `SELECT trace, project, time, task FROM ${OPEN} AND state = ? AND ${HAS_TRACE} ORDER BY task ->> 'since'`,
        [state],
      )
      .map(fromRow);
  }

  /** The first pending task of each lane, of one project or of all. */
  heads(of?: { project: string | undefined }): TraceTask[] {
    const name = of?.project ?? '';
    return this.database.all<Row>(HEADS, of ? [`${name} `, `${name}!`] : ['', '\u{10ffff}']).map(fromRow);
  }

  #countIn(lane: string): number {
    return (
      this.database.one<{ count: number }>(`SELECT count(*) AS count FROM ${PENDING} AND lane = ?`, [lane])
        ?.count ?? 0
    );
  }

  /** A lane's pending tasks in the order in which they are due. */
  firstIn(lane: string, most: number): { task: TraceTask; waitMs: number }[] {
    const now = Date.now();
    const read = () =>
      this.database
        .all<Row & { ready: number }>(
          `SELECT trace, project, time, task, ready FROM ${PENDING} AND lane = ? AND ${HAS_TRACE} ORDER BY ready LIMIT ?`,
          [lane, most],
        )
        .map((row) => ({ task: fromRow(row), waitMs: row.ready - now }));
    const found = read();
    if (found.every(({ task, waitMs }) => waitMs <= Math.max(0, (task.due ?? 0) - task.time))) return found;

    // The clock has gone back since they were indexed.
    this.database.run(
      `UPDATE tasks INDEXED BY tasks_open SET ready = min(ready, ?2 + max(0, coalesce(task ->> 'due', 0) - time))
       WHERE state IN ('pending', 'waiting', 'dead') AND state = 'pending' AND lane = ?1 AND ready > ?2`,
      [lane, now],
    );
    return read();
  }

  /** How many are unfinished, in groups that one of each stands for. */
  backlog(): { first: TraceTask; count: number }[] {
    const stopped = this.database.all<Row & { count: number }>(
      `SELECT trace, project, time, task, count(*) AS count FROM ${OPEN} AND state IN ('waiting', 'dead') AND ${HAS_TRACE}
       GROUP BY state, lane`,
    );
    return [
      ...this.heads().map((first) => ({ first, count: this.#countIn(laneOf(first)) })),
      ...stopped.map((row) => ({ first: fromRow(row), count: row.count })),
    ];
  }

  /** The outcome of each of these traces that has any task. */
  outcomesOf(traces: string[]): [trace: string, Outcome][] {
    return this.database
      .all<{ trace: string; tasks: string }>(
        `SELECT trace, json_group_array(json_object('state', state, 'queue', task ->> 'queue', 'ended', task ->> 'ended')) AS tasks
         FROM tasks WHERE ${among('trace')} GROUP BY trace`,
        [JSON.stringify(traces)],
      )
      .map(({ trace, tasks }) => [trace, outcomeOf(JSON.parse(tasks))]);
  }

  forget(trace: string): void {
    this.database.run('DELETE FROM tasks WHERE trace = ?', [trace]);
  }

  hasDone(series: string): boolean {
    const sql = "SELECT 1 FROM tasks INDEXED BY tasks_done WHERE series = ? AND state = 'done' LIMIT 1";
    return this.database.one(sql, [series]) !== undefined;
  }

  /** The last tasks of a series, in the order of the source and then of the journal, last first. */
  ofSeries(series: string, most = -1): PlacedTask[] {
    return this.database
      .all<Row & { sequence: number }>(
        `SELECT trace, project, tasks.time, task, sequence FROM tasks INDEXED BY tasks_by_series CROSS JOIN traces USING (trace)
         WHERE series = ? ORDER BY rank DESC, sequence DESC LIMIT ?`,
        [series, most],
      )
      .map((row) => ({ ...fromRow(row), arrival: row.sequence }));
  }

  countOf(series: string, most: number): number {
    const sql = 'SELECT count(*) AS count FROM (SELECT 1 FROM tasks WHERE series = ? LIMIT ?)';
    return this.database.one<{ count: number }>(sql, [series, most])?.count ?? 0;
  }
}
