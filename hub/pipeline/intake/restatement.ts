import { isSameCommit } from '../../../text/wording.ts';
import { traitsOf } from '../../basics/event-types.ts';
import { bringsNews } from '../../policy/order/newer.ts';
import { eventOf, type Member } from '../../policy/order/series.ts';
import type { Index } from '../../store/index/index.ts';
import type { PlacedTask } from '../../store/index/tasks.ts';
import type { Journal } from '../../store/journal/journal.ts';
import type { Keyring } from '../../store/keys/keyring.ts';

interface Parts {
  keyring: Keyring;
  index: Index;
  journal: Journal;
}

/** Copies from a cluster, and a sender's retries, come sooner than this. */
const COPIES_MS = 2 * 60_000;

export type Identified = { known: string } | { fresh: string; order: number };

/** A repeat looks just like a copy. It is news if the first was never analysed, or the group has been in another state since. */
function isRestated(known: string, runs: PlacedTask[], latest: PlacedTask): boolean {
  const lastRuns = runs.filter(({ trace }) => trace === latest.trace);
  if (lastRuns.some(({ time }) => Math.abs(Date.now() - time) < COPIES_MS)) return false;
  return latest.trace !== known || lastRuns.some(({ state }) => state === 'skipped');
}

/** A commit that is pushed again, over another, needs its review back. A copy of its first webhook is from before that other. */
async function isPushedAgain(parts: Parts, { refs, series }: Member, latest: PlacedTask): Promise<boolean> {
  const shown = (await eventOf(parts, latest.trace))?.refs.commit;
  if (!series || !shown || isSameCommit(shown, refs.commit)) return false;
  // Forges keep times in whole seconds.
  return series.order === latest.order
    ? isSameCommit(series.replaces, shown)
    : series.order > (latest.order ?? 0);
}

async function orderOf(parts: Parts, event: Member, runs: PlacedTask[]): Promise<number> {
  const [own, highest] = [event.series?.order ?? 0, runs[0]?.order ?? 0];
  const { group } = traitsOf(event);
  if (!group || own >= highest) return own;
  const traces = [...new Set(runs.map(({ trace }) => trace))];
  const events = await Promise.all(traces.map((trace) => eventOf(parts, trace)));
  const heard = events.flatMap((each) => (each && traitsOf(each).group) ?? []).map(({ alerts }) => alerts);
  return bringsNews(group.alerts, heard) ? highest : own;
}

/**
 * Tells a copy from news, and gives news its order. `first` is the trace that the event's identity names, and `runs` are
 * the latest of its series. A state that comes back is a trace of its own, named after the last time.
 */
export async function identify(
  parts: Parts,
  first: string,
  event: Member,
  runs: PlacedTask[],
): Promise<Identified> {
  const { index, keyring } = parts;
  if (!index.traces.get(first)) return { fresh: first, order: await orderOf(parts, event, runs) };

  let known = first;
  let next = keyring.hash('again', known);
  while (index.traces.get(next)) [known, next] = [next, keyring.hash('again', next)];

  const [latest] = runs;
  // What started no run, or was erased, starts none when it is said again.
  if (!latest || index.tasks.ofTrace(known).length === 0) return { known };
  const { comesBack } = traitsOf(event);
  const isBack =
    comesBack === 'restated'
      ? isRestated(known, runs, latest)
      : comesBack === 'pushed' && (await isPushedAgain(parts, event, latest));
  return isBack ? { fresh: next, order: Math.max(event.series?.order ?? 0, latest.order ?? 0) } : { known };
}
