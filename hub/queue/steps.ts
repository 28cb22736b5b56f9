import { messageOf, Refused, Unavailable } from '../../schemas/errors.ts';
import { now, type TraceRecord } from '../../schemas/records.ts';
import { clip } from '../../text/wording.ts';
import type { Redact } from '../policy/redact.ts';
import type { Setbacks, Task } from '../store/format/label.ts';
import type { TraceTask } from '../store/index/tasks.ts';
import type { Entry } from '../store/journal/journal.ts';

const FIRST_PAUSE_MS = 500;
const LONGEST_PAUSE_MS = 5 * 60_000;
const DAY_MS = 24 * 3_600_000;

export const stepId = ({ name, step }: Pick<Task, 'name' | 'step'>): string => `${name}.${step}`;

/** The entry that moves a task on. Its id names the step, so of two hubs that take the same step, the first wins. */
export function nextStep(
  current: TraceTask,
  change: Partial<Task>,
  records: TraceRecord[],
): Entry & { tasks: Task[] } {
  const { trace, project, time: _time, due: _due, ...task } = current;
  const step = task.step + 1;
  return {
    stream: task.queue === 'runs' ? 'runs' : 'receipts',
    trace,
    project,
    id: stepId({ name: task.name, step }),
    tasks: [{ ...task, ...change, step }],
    records,
  };
}

export const skipped = (task: TraceTask, reason: string) =>
  nextStep(task, { state: 'skipped' }, [{ kind: 'skipped', time: now(), task: task.name, reason }]);

export const deferred = (task: TraceTask, reason: string, due: number): Entry =>
  nextStep(task, { due }, [
    { kind: 'deferred', time: now(), task: task.name, reason, until: new Date(due).toISOString() },
  ]);

/** For a task that has just failed: how often it has in this way, and what to note. Nothing, if it is not tried again. */
export type RetryRule = (
  task: TraceTask,
) => { tries: number; after(pauseMs: number): Setbacks | undefined } | undefined;

/** For the work's own failures. */
export const forRetries =
  (retries: number): RetryRule =>
  ({ failures = 0, setbacks }) => {
    const tries = failures - (setbacks?.outages ?? 0) - (setbacks?.losses ?? 0) + 1;
    return tries <= retries ? { tries, after: () => setbacks } : undefined;
  };

/** For outages. */
export const forADay: RetryRule = ({ setbacks = {} }) => {
  const { outages = 0, waited = 0 } = setbacks;
  const after = (pauseMs: number) => ({ ...setbacks, outages: outages + 1, waited: waited + pauseMs });
  return waited < DAY_MS ? { tries: outages + 1, after } : undefined;
};

/** A retry with back-off, or a dead letter. */
export function failed(task: TraceTask, error: unknown, retryRule: RetryRule, redact: Redact): Entry {
  const common = { time: now(), task: task.name, reason: clip(redact(messageOf(error)), 2000) };
  const retry = error instanceof Refused ? undefined : retryRule(task);
  if (!retry)
    return nextStep(task, { state: 'dead', setbacks: undefined }, [{ kind: 'dead_letter', ...common }]);

  const failures = (task.failures ?? 0) + 1;
  const backOff =
    Math.min(FIRST_PAUSE_MS * 2 ** (retry.tries - 1), LONGEST_PAUSE_MS) * (0.75 + Math.random() / 4);
  const asked = error instanceof Unavailable ? Math.min(error.retryAfterMs ?? 0, DAY_MS) : 0;
  const pauseMs = Math.round(Math.max(backOff, asked));
  const due = Date.now() + pauseMs;
  return nextStep(task, { failures, due, setbacks: retry.after(pauseMs) }, [
    { kind: 'failure', ...common, attempt: failures, retry_at: new Date(due).toISOString() },
  ]);
}
