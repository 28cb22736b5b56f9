/** A run is lost when its agent's process ends or stops answering. Runs share a process, so a loss alone proves nothing. */
import { USUAL_PATIENCE } from '../../bus/protocol.ts';
import type { Task } from '../journal/label.ts';
import type { RunRequest } from '../roster/remote-agent.ts';
import type { Patience } from '../work/steps.ts';

const SMALL_GROUP = 4;
/** For how many heartbeats it may keep the process busy, after each loss that was its own. It may only be slow. */
const PATIENCE = [USUAL_PATIENCE, 15, 30];
/** Ends a run that is never alone, because it takes longer to do its harm than others are kept waiting. */
const MOST_LOSSES = 12;

/** After one loss it runs in a small group, and after another alone. */
export function precautionsFor({ setbacks }: Task): Pick<RunRequest, 'atMost' | 'patience'> {
  const { losses = 0, crashes = 0 } = setbacks ?? {};
  const patience = PATIENCE[crashes];
  if (losses === 0) return { patience };
  return { patience, atMost: losses === 1 && crashes === 0 ? SMALL_GROUP : 1 };
}

export const forLosses =
  (wasAlone: boolean, retries: number): Patience =>
  ({ setbacks = {} }) => {
    const losses = (setbacks.losses ?? 0) + 1;
    const crashes = (setbacks.crashes ?? 0) + Number(wasAlone);
    if (crashes > retries || crashes >= PATIENCE.length || losses >= MOST_LOSSES) return undefined;
    return { tries: losses, after: () => ({ ...setbacks, losses, crashes }) };
  };
