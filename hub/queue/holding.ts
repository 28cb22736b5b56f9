import type { Task } from '../store/format/label.ts';
import type { Index } from '../store/index/index.ts';
import type { TraceTask } from '../store/index/tasks.ts';
import type { Entry } from '../store/journal/journal.ts';
import { deferred } from './steps.ts';

/** The step of a task that must wait for a limit. `quota` names one that the tasks behind it wait for too. */
export function heldBack(task: TraceTask, reason: string, until: number, quota?: string): Entry {
  return deferred({ ...task, held: task.step + 1, quota }, reason, until);
}

export const isHeld = ({ held, step }: Task): boolean => held === step;

/**
 * The time at which limits count a task: when its event arrived, so that a backlog is no burst, or now if a limit has
 * held it back. A further attempt has been counted already, and has none.
 */
export function countedAt({ index }: { index: Index }, task: TraceTask): number | undefined {
  if (isHeld(task)) return Date.now();
  return task.step === 0 ? (index.traces.get(task.trace)?.time ?? task.since) : undefined;
}

/** The step, which now also opens the replies that say what was held back. */
export const opening = (replies: Task[], step: Entry): Entry => ({
  ...step,
  tasks: [...(step.tasks ?? []), ...replies],
});
