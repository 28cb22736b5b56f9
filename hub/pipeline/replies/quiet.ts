import { openReply } from '../../policy/destinations.ts';
import type { Setup } from '../../policy/setup.ts';
import type { Task } from '../../store/format/label.ts';
import type { Outgoing } from './outgoing.ts';

const SETTLE = 'settle:';

export const isSettling = ({ name }: Task): boolean => name.startsWith(SETTLE);

/** For a report that was just shown and has an `if_quiet`, the task that comes back to the comment. */
export function settlingAfter(setup: Setup, { task, run, connection, address }: Outgoing): Task[] {
  const project = setup.project(run.event.project);
  if (!project || !run.report.report.if_quiet || address.kind !== 'pull_request') return [];
  if (task.storm || isSettling(task)) return [];
  return [
    { ...openReply(task.route, connection), name: SETTLE + task.name, due: Date.now() + project.quietAfter },
  ];
}
