import type { Progress, TaskStatus } from '../../../schemas/api/traces.ts';
import { ofKind, type TraceRecord } from '../../../schemas/records.ts';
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
  setbacks: TraceRecord[],
): Omit<TaskStatus, 'name' | 'route'> {
  if (state === 'done' || state === 'waiting') return { state };
  const last = setbacks.at(-1);
  const reason = last && 'reason' in last ? last.reason : undefined;
  if (state === 'skipped') return { state, reason };
  if (state === 'dead') return { state, reason, retries: ofKind(setbacks, 'dead_letter').slice(1).length };
  if (pauses.has(route)) return { state: 'paused' };
  // Without a time to go on, it has taken a step since that record.
  if (due === undefined) return { state };
  if (last?.kind === 'failure') return { state: 'failing', reason, until: last.retry_at };
  return last?.kind === 'deferred' ? { state: 'held', reason, until: last.until } : { state };
}

/** It decrypts only what went wrong, so a page can ask for it often. */
export async function progressOf(parts: Parts, id: string): Promise<Progress> {
  const { index, journal } = parts;
  const [messages, tasks] = [index.messages.ofTrace(id).length, index.tasks.ofTrace(id)];
  const setbacks = await journal.read(id, SETBACKS);
  return {
    messages,
    tasks: tasks.map((task) => {
      const own = setbacks.filter((record) => 'task' in record && record.task === task.name);
      return { name: task.name, route: task.route, ...standingOf(parts, task, own) };
    }),
  };
}
