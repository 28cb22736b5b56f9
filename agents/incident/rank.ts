import type { Commit } from '../../schemas/tools/repository.ts';
import { sumOf } from '../analysis/ranking.ts';
import { type Change, isSameRelease } from './changes.ts';
import type { Incident } from './incident.ts';
import type { Onset } from './onset.ts';
import { type Clues, commitSignals } from './signals.ts';
import { duration, MINUTE } from './time.ts';

export interface SuspectCommit {
  commit: Commit;
  score: number;
  reasons: string[];
  /** Something in it connects it with this very trouble. */
  isTied: boolean;
}

export interface RankedChange {
  change: Change;
  score: number;
  /** Such as "4 min before the metric changed". */
  timing: string;
  /** The trouble followed as soon as a bad change's would. */
  isClose: boolean;
  /** Best first. */
  commits: SuspectCommit[];
}

/** From these scores on, a change may be named as the likely cause, or as a possible one. */
export const LIKELY = 3;
const POSSIBLE = 2.2;

export const isSuspect = ({ score, isClose, commits }: RankedChange): boolean =>
  score >= POSSIBLE && (isClose || Boolean(commits[0]?.isTied));

/** Deployments are reported when the rollout ends, and the first new instance may do harm before that. */
const ROLLOUT = 5 * MINUTE;
/** With no metric to look at: a usual `for` delay and rate window. */
const USUAL_DELAY = 15 * MINUTE;
/** A commit takes an unknown time to reach production. */
const USUAL_DELIVERY = 60 * MINUTE;

/** A change after this time cannot be the cause. */
export const lastChance = ({ firedAt }: Incident, onset?: Onset): number =>
  onset ? Math.min(onset.at + onset.margin + ROLLOUT, firedAt + MINUTE) : firedAt;

/** Full marks for a change just before the trouble, and less each time the gap doubles. */
function closeness({ time, deployment }: Change, { firedAt }: Incident, onset?: Onset) {
  const gap = (onset?.at ?? firedAt) - time;
  const expected = (onset ? 2 * ROLLOUT + onset.margin : USUAL_DELAY) + (deployment ? 0 : USUAL_DELIVERY);
  // The vaguer the times, the less a coincidence proves.
  const best = 3.2 - 0.5 * Math.log2(expected / (2 * ROLLOUT));
  const doublings = Math.log2(Math.max(1, gap / expected));
  const lateness = Math.max(0, -gap - (onset?.margin ?? 0)) / ROLLOUT;
  // Of two that are both close, the later is the likelier.
  const staleness = (0.4 * Math.min(Math.max(0, gap), expected)) / expected - 0.2;
  return {
    points: best - (deployment ? 1.5 * doublings : doublings / 2) - lateness - staleness,
    isClose: gap <= expected && lateness <= 0.5,
  };
}

function timingOf({ time }: Change, { firedAt }: Incident, onset?: Onset): string {
  if (!onset) return `${duration(firedAt - time)} before the alert`;
  return time > onset.at ? 'as the metric changed' : `${duration(onset.at - time)} before the metric changed`;
}

/** Going back to an earlier release, once the trouble is there, is an answer to it. */
function isAnswer({ deployment, time }: Change, onset?: Onset): boolean {
  const older = deployment?.previous?.previous;
  return Boolean(deployment && older && onset && time > onset.at && isSameRelease(deployment, older));
}

export const bestFirst = (a: RankedChange, b: RankedChange): number =>
  b.score - a.score || b.change.time - a.change.time;

export function rankChanges(
  changes: Change[],
  incident: Incident,
  clues: Clues,
  onset?: Onset,
): RankedChange[] {
  const ranked = changes
    .filter((change) => !isAnswer(change, onset))
    .map((change): RankedChange => {
      const commits = change.commits
        .map((commit) => {
          const signals = commitSignals(commit, clues);
          return {
            commit,
            score: sumOf(signals, ({ weight }) => weight),
            reasons: signals.map(({ reason }) => reason),
            isTied: signals.some(({ isTie }) => isTie),
          };
        })
        .sort((a, b) => b.score - a.score);
      const { points, isClose } = closeness(change, incident, onset);
      const score = points + (commits[0]?.score ?? 0);
      return { change, commits, score, isClose, timing: timingOf(change, incident, onset) };
    });
  return ranked.sort(bestFirst);
}
