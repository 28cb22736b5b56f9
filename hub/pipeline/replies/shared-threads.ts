import { z } from 'zod';
import type { State } from '../../store/state/state.ts';
import { type Incoming, isTroubled, mergeReport } from './sections.ts';
import { threadTable } from './thread-state.ts';

/** Causes that are equal, and began this close together, are one incident. */
const SAME_INCIDENT_MS = 15 * 60_000;

const Home = z.object({ marker: z.string(), project: z.string().optional() });
/** A thread, and the project whose alert began it. */
export type Home = z.infer<typeof Home>;

/** By the hash of a cause: the thread of the first alert that had it. */
export const causeTable = (state: State) => state.table('causes', Home.extend({ since: z.number() }));
/** By the marker of an alert's own thread: the one that it has joined instead. */
export const guestTable = (state: State) => state.table('guests', Home);

export interface AlertReport {
  own: Home;
  /** Its section's name in its own thread. In another's, its own marker serves. */
  section: string;
  incoming: Incoming;
  cause?: { name: string; since: number };
}

/**
 * The thread for a report on an alert. The first alert with a cause keeps its own thread, and later ones join that,
 * from any project and by compare-and-set. An alert stays where it is for as long as it fires.
 */
export async function homeOf(state: State, { own, section, incoming, cause }: AlertReport): Promise<Home> {
  const [threads, guests] = [threadTable(state, 'topic'), guestTable(state)];
  const joined = await guests.get(own.marker);
  const present = joined ?? own;
  if (incoming.report.clear || !(joined || cause)) return present;

  const shown = (await threads.get(present.marker))?.series[joined ? own.marker : section];
  const stays = shown ? isTroubled(shown) || !mergeReport(shown, incoming) : joined !== undefined;
  const isSame = (since: number) => cause !== undefined && Math.abs(since - cause.since) <= SAME_INCIDENT_MS;
  const first =
    cause &&
    (await causeTable(state).update(cause.name, (known) =>
      known && (isSame(known.since) || known.since > cause.since)
        ? known
        : { ...(stays ? present : own), since: cause.since },
    ));
  if (stays) return present;

  const home = first && isSame(first.since) ? Home.parse(first) : own;
  if (home.marker !== own.marker) await guests.update(own.marker, () => home);
  else if (joined) await guests.delete(own.marker);
  return home;
}
