import type { Event } from '../../../schemas/events.ts';
import { isSameCommit } from '../../../text/wording.ts';
import { traitsOf } from '../../basics/event-types.ts';
import { type Place, standingOf } from '../../policy/order/newer.ts';
import { eventOf, placeOf } from '../../policy/order/series.ts';
import type { Setup } from '../../policy/setup.ts';
import type { Index } from '../../store/index/index.ts';
import type { PlacedTask, TraceTask } from '../../store/index/tasks.ts';
import type { Journal } from '../../store/journal/journal.ts';
import { completeEvent } from './complete.ts';

interface Parts {
  setup: Setup;
  index: Index;
  journal: Journal;
}

/** Whether `rival`, a run of the same series, makes this one pointless. It may have to ask the forge. */
export async function isSuperseded(
  parts: Parts,
  { task, event }: { task: TraceTask; event: Event },
  rival: PlacedTask,
  signal: AbortSignal,
): Promise<boolean> {
  const arrival = parts.index.traces.get(task.trace)?.sequence ?? 0;
  const [own, other] = [placeOf({ ...task, arrival }), placeOf(rival)];
  if (standingOf(own, other) !== 'older') return false;
  if (!traitsOf(event).needsForge) return true;

  // Numbers alone do not order builds. One that came later may be of a job that was made again: its thread will tell.
  if (own.arrival > other.arrival) return false;
  const commit = (await eventOf(parts, rival.trace))?.refs.commit;
  if (!commit || isSameCommit(commit, event.refs.commit)) return true;

  const { refs } = await completeEvent(parts.setup, event, task.failures ?? 0, signal);
  const at = (place: Place, of?: string) => ({ ...place, commit: of, head: refs.pull_request?.head_commit });
  return standingOf(at(own, refs.commit), at(other, commit)) === 'older';
}
