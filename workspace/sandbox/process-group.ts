import { codeOf } from '../../schemas/errors.ts';

/** Kills a detached child and all that is still in its group. */
export function endGroup(leader: number | undefined): void {
  try {
    if (leader) process.kill(-leader, 'SIGKILL');
  } catch (error) {
    if (codeOf(error) !== 'ESRCH') throw error;
  }
}
