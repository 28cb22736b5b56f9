import { rank } from '../ranking.ts';
import { CLEAR, movementOf } from './shift.ts';
import { type Candidate, findCandidates } from './signals.ts';
import type { Snapshot } from './snapshot.ts';
import { WEIGHTS } from './weights.ts';

export interface Diagnosis {
  verdict: 'likely' | 'possible' | 'unknown';
  /** Every service, best first. Scores add up to 1. */
  services: { service: string; score: number; reasons: string[] }[];
}

const LEAST_SCORE = 0.2;
/** A likely service has this many times the score of the next. */
const LEAD = 1.1;
/** One sign is enough if it is this strong, and nothing else comes near. */
const ALONE = { score: 0.75, shift: 1.3 };
const MOST_SHIFTS = 3;

function reasonsOf({ shifts, excuse, calledBy, signals }: Candidate): string[] {
  const reasons = shifts
    .filter(({ strength }) => strength >= CLEAR)
    .sort((a, b) => b.strength - a.strength)
    .filter(({ kind }, index, all) => all.findIndex((each) => each.kind === kind) === index)
    .slice(0, MOST_SHIFTS)
    .map((shift) => `${shift.metric} ${movementOf(shift)}`);
  if (reasons.length > 0 && signals.followsAlert > 0.6 && !signals.alerting)
    reasons.push("it moves with the alert's series");
  if (signals.slowLink >= CLEAR)
    reasons.push(
      `its callers (${calledBy.slice(0, 3).join(', ')}) wait longer, as if the way to it were slow`,
    );
  if (excuse && signals.excused >= CLEAR)
    reasons.push(`but ${excuse.callee}, which it calls, has the same trouble`);
  if (reasons.length > 0 && signals.apart)
    reasons.push('but the alerting service is not known to depend on it');
  return reasons;
}

/** Being the best of a calm lot proves nothing, and in a large system some series always jumps: it takes two signs. */
function isCorroborated({ signals, hasSymptom }: Candidate): boolean {
  const { anyShift, outer, cpuAndMemory, innerAndOuter, callersSuffer } = signals;
  if (Math.max(cpuAndMemory, innerAndOuter) >= CLEAR / 2) return true;
  const isTiedToAlert = hasSymptom || (callersSuffer >= 2 * CLEAR && outer >= 2 * CLEAR);
  return anyShift >= 1.5 * CLEAR && isTiedToAlert;
}

function verdictOf([first, second]: (Candidate & { score: number })[]): Diagnosis['verdict'] {
  if (!first || first.score < LEAST_SCORE) return 'unknown';
  const { anyShift, slowLink, apart } = first.signals;
  const leads = first.score >= LEAD * (second?.score ?? 0);
  const standsAlone = first.score >= ALONE.score && anyShift >= ALONE.shift;
  if (leads && !apart && (isCorroborated(first) || standsAlone)) return 'likely';
  return Math.max(anyShift, slowLink) >= CLEAR ? 'possible' : 'unknown';
}

export function weigh(candidates: Candidate[], weights: Record<string, number> = WEIGHTS): Diagnosis {
  const ranked = rank<string, Candidate>(candidates, weights);
  return {
    verdict: verdictOf(ranked),
    services: ranked.map((each) => ({ service: each.service, score: each.score, reasons: reasonsOf(each) })),
  };
}

/** Ranks the services of a snapshot by how likely the trouble began in them. */
export const diagnose = (snapshot: Snapshot): Diagnosis => weigh(findCandidates(snapshot));
