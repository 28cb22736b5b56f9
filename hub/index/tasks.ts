import type { Outcome } from '../../schemas/api/traces.ts';
import type { Label, Queue, Task, TaskState } from '../journal/label.ts';
import type { Database } from './database.ts';

export const TASKS_TABLE = `
  CREATE TABLE tasks (
    trace TEXT, name TEXT, step INTEGER NOT NULL, state TEXT NOT NULL, project TEXT, time INTEGER NOT NULL,
    series TEXT, rank REAL, since INTEGER NOT NULL, task TEXT NOT NULL,
    PRIMARY KEY (trace, name)
  ) WITHOUT ROWID;
  CREATE INDEX tasks_open ON tasks (state, since) WHERE state IN ('pending', 'waiting', 'dead');
  CREATE INDEX tasks_by_series ON tasks (series, rank) WHERE series IS NOT NULL;
  CREATE INDEX tasks_done ON tasks (series) WHERE series IS NOT NULL AND state = 'done';`;

/** A dead letter can outlast its trace in the journal by a little, and a rebuilt index then finds it again. */
const IS_OPEN = "state IN ('pending', 'waiting', 'dead') AND trace IN (SELECT trace FROM traces)";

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
    const changed = this.database.run(
      `INSERT INTO tasks VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
       ON CONFLICT DO UPDATE SET step = excluded.step, state = excluded.state, time = excluded.time, task = excluded.task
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
        task.since,
        JSON.stringify(task),
      ],
    );
    return changed > 0 ? { trace, project, time, ...task } : undefined;
  }

  ofTrace(trace: string): TraceTask[] {
    return this.database
      .all<Row>('SELECT trace, project, time, task FROM tasks WHERE trace = ?', [trace])
      .map(fromRow);
  }

  /** Oldest first. */
  inState(state: Exclude<TaskState, 'done' | 'skipped'>): TraceTask[] {
    return this.database
      .all<Row>(
        `SELECT trace, project, time, task FROM tasks INDEXED BY tasks_open
         WHERE ${IS_OPEN} AND state = ? ORDER BY since`,
        [state],
      )
      .map(fromRow);
  }

  /** `oldest` is the earliest time at which one of them was due. */
  backlog(): { queue: Queue; state: TaskState; count: number; oldest: number }[] {
    return this.database.all(
      `SELECT task ->> 'queue' AS queue, state, count(*) AS count, min(coalesce(task ->> 'due', since)) AS oldest
       FROM tasks INDEXED BY tasks_open WHERE ${IS_OPEN} GROUP BY 1, 2`,
    );
  }

  /** The outcome of each of these traces that has any task. */
  outcomesOf(traces: string[]): [trace: string, Outcome][] {
    return this.database
      .all<{ trace: string; tasks: string }>(
        `SELECT trace, json_group_array(json_object('state', state, 'queue', task ->> 'queue', 'ended', task ->> 'ended')) AS tasks
         FROM tasks WHERE trace IN (SELECT value FROM json_each(?)) GROUP BY trace`,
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
