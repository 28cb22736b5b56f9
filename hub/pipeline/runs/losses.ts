/** A run is lost when its agent's process ends or stops answering. Runs share a process, so a loss alone proves nothing. */
import { USUAL_SILENT_BEATS } from '../../../bus/protocol.ts';
import type { RetryRule } from '../../queue/steps.ts';
import type { Task } from '../../store/format/label.ts';
import type { RunRequest } from '../agents/remote-agent.ts';

const SMALL_GROUP = 4;
/** For how many heartbeats it may keep the process busy, after each loss that was its own. It may only be slow. */
const SILENT_BEATS_AFTER_CRASHES = [USUAL_SILENT_BEATS, 15, 30];
/** Ends a run that is never alone, because it takes longer to do its harm than others are kept waiting. */
const MOST_LOSSES = 12;

/** After one loss it runs in a small group, and after another alone. */
export function precautionsFor({ setbacks }: Task): Pick<RunRequest, 'atMost' | 'silentBeats'> {
  const { losses = 0, crashes = 0 } = setbacks ?? {};
  const silentBeats = SILENT_BEATS_AFTER_CRASHES[crashes];
  if (losses === 0) return { silentBeats };
  return { silentBeats, atMost: losses === 1 && crashes === 0 ? SMALL_GROUP : 1 };
}

export const forLosses =
  (wasAlone: boolean, retries: number): RetryRule =>
  ({ setbacks = {} }) => {
    const losses = (setbacks.losses ?? 0) + 1;
    const crashes = (setbacks.crashes ?? 0) + Number(wasAlone);
    if (crashes > retries || crashes >= SILENT_BEATS_AFTER_CRASHES.length || losses >= MOST_LOSSES)
      return undefined;
    return { tries: losses, after: () => ({ ...setbacks, losses, crashes }) };
  };
