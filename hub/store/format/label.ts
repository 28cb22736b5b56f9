import type { TraceType } from '../../../schemas/api/traces.ts';
import type { Mark } from '../../../schemas/grades.ts';
import type { RecordKind } from '../../../schemas/records.ts';
import type { Stream } from './streams.ts';

export const FORMAT = 1;

export type Queue = 'runs' | 'replies' | 'commands';

export type TaskState = 'pending' | 'waiting' | 'done' | 'skipped' | 'dead';

/** The failures that do not use up a task's retries. */
export interface Setbacks {
  /** A service was away. */
  outages?: number;
  /** The pauses after them, in milliseconds. They are added up, so that no jump of the clock ends the wait. */
  waited?: number;
  /** The agent's process ended or stopped answering. */
  losses?: number;
  /** The losses for which no other run can be to blame. */
  crashes?: number;
}

/** A piece of work in a trace, as it stands after one step. The highest step in the journal is its state. */
export interface Task {
  /** Unique in its trace. */
  name: string;
  queue: Queue;
  step: number;
  state: TaskState;
  route: string;
  /** The agent that runs it, or the connection that it is delivered to. */
  target: string;
  /** When it was opened, or last retried by hand. All times in a label are epoch milliseconds. */
  since: number;
  /** Of every kind. */
  failures?: number;
  setbacks?: Setbacks;
  due?: number;
  /** A keyed hash. A task with a higher `order` in the same series supersedes this one. */
  series?: string;
  order?: number;
  /** It adds to the others of its order, where otherwise the last to arrive supersedes them. */
  part?: true;
  /** The step at which a limit last held it back. */
  held?: number;
  /** Names that limit, if all of the project's tasks on this route and target count against it. */
  quota?: string;
  /** A keyed hash. It delivers the reply of this storm, and no report of its own trace. */
  storm?: string;
  /** Why it was skipped, where that says more about its trace than any reply does. */
  ended?: 'withdrawn' | 'dismissed';
}

/** What it takes to count a report among the answers. */
export interface AnswerFacts {
  /** A keyed hash. */
  verdict: string;
  /** It counts only once a person has marked it. */
  routine?: true;
  /** Later events may show whether it was right. */
  checked?: true;
  /** The traces whose answers by this route it takes the place of. They then count only if marked. */
  replaces?: string[];
}

/**
 * The unencrypted, authenticated header of a journal message. The index is built from labels alone,
 * so they hold names from the config, times, states and keyed hashes, and never a user's text.
 */
export interface Label {
  format: typeof FORMAT;
  trace: string;
  /** Unique in its trace. Of several messages with one id, the first counts. */
  id: string;
  time: number;
  /** The id of the data key. */
  key: string;
  kinds: RecordKind[];
  project?: string;
  /** Set on the first message of a trace. */
  opens?: { type: TraceType; connection?: string; status?: string };
  tasks?: Task[];
  /** Keyed hashes of what the trace refers to, each after a letter for its kind. */
  refs?: string[];
  /** The SHA-256 hashes, which are also the names, of this message's objects in the body store. */
  bodies?: string[];
  /** Describes the report in it. Earlier versions left this out. */
  answer?: AnswerFacts;
  /** A mark or a score for the report of a route. */
  graded?: { route: string; by: 'person' | 'events'; grade: Mark };
  /** It only says who looked at the trace, which outlasts an erasure. */
  access?: true;
  /** Makes it a tombstone: the trace is erased, and its messages at these positions may be missing. */
  erases?: Record<Stream, number[]>;
}
