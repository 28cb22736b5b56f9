import type { Suspect } from '../suspects/index.ts';
import { type Belief, believe, type Suspicion } from './belief.ts';
import { mostTelling } from './choose.ts';
import type { Range } from './range.ts';
import { type Outcome, type Trial, tallyOf } from './trials.ts';

const MOST_RUNS = 60;

/** What a verdict takes. The counts are of runs at one revision. */
const NEEDED = { probability: 0.97, failuresAtGood: 4, passesAtBad: 2 };
/** A short search can afford more runs on each side. They guard against tests that fail more often than not. */
const SHORT_SEARCH = 13;
const ON_EACH_SIDE = { short: { fail: 4, pass: 3 }, long: { fail: 3, pass: 1 } };
/** A suspect this likely is tried at once: each further revision costs a build. */
const WORTH_TRYING_FIRST = 0.1;
const MOST_CANDIDATES = 20;
/** A commit with less of the probability than this share of the likeliest's is no longer worth naming. */
const NEGLIGIBLE = 0.001;

export type Verdict =
  | { verdict: 'proved'; commit: string }
  | { verdict: 'flaky' | 'environment' }
  | {
      verdict: 'unknown';
      reason: 'untestable' | 'out_of_runs';
      /** Those that may still be the culprit, the likeliest first. */
      candidates: string[];
    };

export interface Search {
  range: Range;
  suspicion?: Suspicion;
  mostRuns?: number;
}

/** A suspect without a reason is ranked by little more than its age. */
export const suspicionOf = (suspects: Suspect[]): Suspicion =>
  new Map(suspects.filter(({ reasons }) => reasons.length > 0).map(({ commit, score }) => [commit, score]));

function unknown(reason: 'untestable' | 'out_of_runs', belief: Belief): Verdict {
  const ranked = [...belief.culprits].slice(0, MOST_CANDIDATES);
  const least = NEGLIGIBLE * (ranked[0]?.[1] ?? 0);
  return { verdict: 'unknown', reason, candidates: ranked.filter(([, p]) => p > least).map(([id]) => id) };
}

/** Runs on both sides of the likeliest commit, until it is proved. */
function confirm(commit: string, range: Range, belief: Belief, trials: readonly Trial[]): Verdict | string {
  const { fail, pass } = ON_EACH_SIDE[trials.length < SHORT_SEARCH ? 'short' : 'long'];
  const unconfirmed = range.parentsOf(commit).find((parent) => tallyOf(trials, parent).pass < pass);
  if (unconfirmed) return unconfirmed;
  return tallyOf(trials, commit).fail < fail || belief.missingEvidence > 0
    ? commit
    : { verdict: 'proved', commit };
}

function wanted({ range, suspicion }: Search, belief: Belief, trials: readonly Trial[]) {
  const isUntried = (revision: string) => trials.every(({ commit }) => commit !== revision);
  if (isUntried(range.bad)) return range.bad;
  const atBad = tallyOf(trials, range.bad);
  if (atBad.pass > 0)
    return atBad.fail > 0 || atBad.pass >= NEEDED.passesAtBad ? { verdict: 'flaky' as const } : range.bad;
  if (belief.environment >= NEEDED.probability)
    return tallyOf(trials, range.good).fail >= NEEDED.failuresAtGood
      ? { verdict: 'environment' as const }
      : range.good;

  const [[commit, probability] = ['', 0]] = belief.culprits;
  if (probability >= NEEDED.probability) return confirm(commit, range, belief, trials);
  if (probability >= WORTH_TRYING_FIRST && suspicion?.has(commit)) {
    const parents = range.parentsOf(commit);
    const isBoundary =
      tallyOf(trials, commit).fail > 0 && parents.every((parent) => tallyOf(trials, parent).pass > 0);
    const next = isBoundary ? commit : [commit, ...parents].find(isUntried);
    if (next) return next;
  }
  return mostTelling(range, belief, trials);
}

/** The revision to run next, or the verdict. The same trials always give the same step. */
export function nextStep(search: Search, trials: readonly Trial[]): Verdict | { run: string } {
  const { range, suspicion = new Map(), mostRuns = MOST_RUNS } = search;
  const belief = believe(range, suspicion, trials);
  const step = wanted(search, belief, trials);
  if (typeof step === 'object') return step;
  if (step === undefined || tallyOf(trials, step).skip > 0) return unknown('untestable', belief);
  return trials.length < mostRuns ? { run: step } : unknown('out_of_runs', belief);
}

/** Finds the commit from which on a test fails. It goes on from the `earlier` trials, and gives them all back. */
export async function bisect(
  { givesUp, ...search }: Search & { givesUp?: () => boolean },
  run: (commit: string) => Promise<Outcome>,
  earlier: readonly Trial[] = [],
): Promise<Verdict & { trials: Trial[] }> {
  const trials = [...earlier];
  for (;;) {
    const step = nextStep(givesUp?.() ? { ...search, mostRuns: 0 } : search, trials);
    if ('verdict' in step) return { ...step, trials };
    trials.push({ commit: step.run, outcome: await run(step.run) });
  }
}
