import type { Label, Task } from '../../store/format/label.ts';

export interface Outcome {
  task: Task;
  outcome: 'done' | 'skipped' | 'failed' | 'dead';
}

/** The event that a journal message brings. A tombstone opens its trace anew, but is none. */
export const eventOf = ({ opens, erases }: Label): Label['opens'] =>
  erases || opens?.type === 'action' ? undefined : opens;

/** The attempts that a journal message ends. Opening, deferring and resuming a task end none. */
export function outcomesOf({ tasks = [], kinds }: Label): Outcome[] {
  return tasks.flatMap((task): Outcome | [] => {
    if (task.state !== 'pending' && task.state !== 'waiting') return { task, outcome: task.state };
    return kinds.includes('failure') ? { task, outcome: 'failed' } : [];
  });
}
