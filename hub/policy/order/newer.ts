import type { Alert } from '../../../schemas/events.ts';
import { isSameCommit } from '../../../text/wording.ts';

/** Where an event stands among the others of its series: a job's builds, a pull request's pushes, a thread's commands. */
export interface Place {
  /** The source's own order, such as a build number or an update time. */
  order: number;
  /** Settles a tie. For an event, it is the position in the journal. */
  arrival: number;
  /** It adds to the others of its order, as one upload of a build does. */
  isPart?: boolean;
  commit?: string;
  /** The pull request's newest commit, when its forge was asked on this event's behalf. */
  head?: string;
}

/** `beside` means that neither replaces the other. */
export type Standing = 'newer' | 'older' | 'beside';

const isOfHeadInstead = (one: Place, other: Place, head: string | undefined) =>
  isSameCommit(one.commit, head) && other.commit !== undefined && !isSameCommit(other.commit, head);

/** The one answer to "which is newer?", for runs, comments, approvals and commands alike. */
export function standingOf(one: Place, other: Place): Standing {
  // A rebuild of an old commit has the highest build number, and is still old news.
  if (isOfHeadInstead(other, one, one.head)) return 'older';
  if (isOfHeadInstead(one, other, other.head)) return 'newer';
  // A job that was made again counts from 1, and its build of the newest commit is still news.
  if (one.arrival > other.arrival && isOfHeadInstead(one, other, one.head)) return 'newer';
  if (other.arrival > one.arrival && isOfHeadInstead(other, one, other.head)) return 'older';

  if (one.order !== other.order) return one.order > other.order ? 'newer' : 'older';
  if (one.isPart || other.isPart || one.arrival === other.arrival) return 'beside';
  return one.arrival > other.arrival ? 'newer' : 'older';
}

const SIGNS: Record<Standing, number> = { newer: -1, beside: 0, older: 1 };

export const newestFirst = (a: Place, b: Place): number => SIGNS[standingOf(a, b)];

const nameOf = ({ labels }: Alert) => JSON.stringify(Object.entries(labels).sort());

/** One alert's life: it starts, resolves, and may start again. */
const placeOf = ({ starts_at, status }: Alert): Place => ({
  order: starts_at ? Date.parse(starts_at) : 0,
  arrival: status === 'resolved' ? 1 : 0,
});

/**
 * A notification carries no time of its own, only its alerts' starts and ends, so one that looks old may be news:
 * an alert that was silenced began long ago. It is, if it corrects the group's latest notification about some alert,
 * and no notification has had later word of that alert. `heard` is newest first.
 */
export function bringsNews(alerts: Alert[], heard: Alert[][]): boolean {
  const shownFiring = new Set(heard[0]?.filter(({ status }) => status === 'firing').map(nameOf));
  const lastWords = new Map<string, Place>();
  for (const alert of heard.flat()) {
    const [name, place] = [nameOf(alert), placeOf(alert)];
    const known = lastWords.get(name);
    if (!known || standingOf(place, known) === 'newer') lastWords.set(name, place);
  }
  return alerts.some((alert) => {
    const name = nameOf(alert);
    const known = lastWords.get(name);
    const differs = (alert.status === 'firing') !== shownFiring.has(name);
    return differs && !(known && standingOf(placeOf(alert), known) === 'older');
  });
}
