import type { Outcome } from '../../../schemas/api/traces.ts';
import type { Database } from './database.ts';

export interface Window {
  /** A `sequence`. Nothing at or before it is read, which is what bounds the work. */
  after: number;
  /** `null` stands for events of no project. Left out, it means all. */
  projects?: (string | null)[];
}

const WITHIN = `sequence > ?1 AND type != 'action' AND (?2 IS NULL OR scope IN (SELECT value FROM json_each(?2)))`;

const valuesOf = ({ after, projects }: Window) => [
  after,
  projects ? JSON.stringify(projects.map((project) => project ?? '')) : null,
];

/** Sums over the newest traces. Administrative changes are not counted. */
export class Activity {
  constructor(private readonly database: Database) {}

  /** `slot` counts steps of `stepMs` from `start`. */
  counts(window: Window, start: number, stepMs: number): { slot: number; outcome: Outcome; count: number }[] {
    return this.database.all(
      `SELECT CAST((time - ?3) / ?4 AS INTEGER) AS slot, outcome, count(*) AS count
       FROM traces NOT INDEXED WHERE ${WITHIN} AND time >= ?3 GROUP BY 1, 2`,
      [...valuesOf(window), start, stepMs],
    );
  }

  /** For the newest traces that were answered, the milliseconds from the event to its first reply. */
  replyTimes(window: Window, limit: number): number[] {
    return this.database
      .all<{ ms: number | null }>(
        `SELECT (SELECT min(tasks.time) FROM tasks WHERE tasks.trace = traces.trace
           AND state = 'done' AND task ->> 'queue' = 'replies') - time AS ms
         FROM traces NOT INDEXED WHERE ${WITHIN} AND outcome = 'replied' ORDER BY sequence DESC LIMIT ?3`,
        [...valuesOf(window), limit],
      )
      .flatMap(({ ms }) => (ms === null ? [] : Math.max(0, ms)));
  }
}
