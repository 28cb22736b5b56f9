import type { Progress, TaskStatus } from '../../../schemas/api/traces.ts';
import type { TraceRecord } from '../../../schemas/records.ts';
import type { Pauses } from '../../policy/pauses.ts';
import type { Index } from '../../store/index/index.ts';
import type { TraceTask } from '../../store/index/tasks.ts';
import type { Journal } from '../../store/journal/journal.ts';

interface Parts {
  index: Index;
  journal: Journal;
  pauses: Pauses;
}

const SETBACKS = ['skipped', 'deferred', 'failure', 'dead_letter'] as const;

function standingOf(
  { pauses }: Parts,
  { state, route, due }: TraceTask,
  last: TraceRecord | undefined,
): Omit<TaskStatus, 'name' | 'route'> {
  if (state === 'done' || state === 'waiting') return { state };
  if (state !== 'pending') return { state, reason: last && 'reason' in last ? last.reason : undefined };
  if (pauses.has(route)) return { state: 'paused' };
  // Without a time to go on, it has taken a step since that record.
  if (due === undefined) return { state };
  if (last?.kind === 'failure') return { state: 'failing', reason: last.reason, until: last.retry_at };
  return last?.kind === 'deferred' ? { state: 'held', reason: last.reason, until: last.until } : { state };
}

/** It decrypts only what went wrong, so a page can ask for it often. */
export async function progressOf(parts: Parts, id: string): Promise<Progress> {
  const { index, journal } = parts;
  const [messages, tasks] = [index.messages.ofTrace(id).length, index.tasks.ofTrace(id)];
  const setbacks = await journal.read(id, SETBACKS);
  return {
    messages,
    tasks: tasks.map((task) => {
      const last = setbacks.findLast((record) => 'task' in record && record.task === task.name);
      return { name: task.name, route: task.route, ...standingOf(parts, task, last) };
    }),
  };
}
