import { hash } from 'node:crypto';
import { changeTools } from '../../../../schemas/tools/changes.ts';
import type { TraceTask } from '../../../store/index/tasks.ts';

/** Names one request, by its waiting task. Whatever the run asks next has another id, so an approval cannot slip onto it. */
export const idOf = ({ trace, name, step }: Pick<TraceTask, 'trace' | 'name' | 'step'>): string =>
  hash('sha256', `${trace} ${name} ${step}`, 'hex').slice(0, 12);

/** Whoever may push can change and run the code anyway. Any other tool is for the hub's own people to approve. */
export const isForMaintainers = ({ tool }: { tool: string }): boolean => Object.hasOwn(changeTools, tool);
