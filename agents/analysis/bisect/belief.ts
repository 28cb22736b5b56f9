import { sumOf } from '../ranking.ts';
import type { Range } from './range.ts';
import { type Tally, type Trial, tallyOf } from './trials.ts';

// The test always fails from the culprit on. Elsewhere it fails by chance, at a rate that the runs reveal.
// So one pass clears a commit and its ancestors, while a failure only shifts the odds.

/** Most tests never fail by chance, and few do so more often than not. */
const FLAKE_RATES = [
  { rate: 0, weight: 0.4 },
  { rate: 0.08, weight: 0.2 },
  { rate: 0.18, weight: 0.18 },
  { rate: 0.3, weight: 0.14 },
  { rate: 0.5, weight: 0.06 },
  { rate: 0.8, weight: 0.02 },
];
const PRIOR = { culprit: 0.75, chance: 0.2, environment: 0.05 };
/** Chance is ruled out for a test that fails up to this often. */
const WORST_FLAKE_RATE = 0.5;
/** Chance alone reaches these odds in at most one search of so many (Ville's inequality). */
const ODDS_AGAINST_CHANCE = 100;
/** The rest is spread evenly, so that a wrong ranking costs a few runs and never the answer. */
const TRUST_IN_RANKING = 0.9;

/** Each suspect's share of the suspicion, from 0 to 1. */
export type Suspicion = ReadonlyMap<string, number>;

export interface Belief {
  /** The probability of each commit that no pass has cleared, the likeliest first. The rest is for no culprit. */
  culprits: Map<string, number>;
  /** That the test now fails everywhere, the good commit included. */
  environment: number;
  /** How often the test is expected to fail where nothing is broken. */
  flakeRate: number;
  /** In bits: how far the odds of a culprit against chance, at the rate that suits chance best, fall short. */
  missingEvidence: number;
}

const likelihood = (rate: number, { pass, fail }: Omit<Tally, 'skip'>) => rate ** fail * (1 - rate) ** pass;

/** The likelihood of these runs if all their failures are by chance, and the mean rate that they imply. */
function byChance(runs: Omit<Tally, 'skip'>) {
  const total = sumOf(FLAKE_RATES, ({ rate, weight }) => weight * likelihood(rate, runs));
  const rate = sumOf(FLAKE_RATES, ({ rate, weight }) => rate * weight * likelihood(rate, runs)) / total;
  return { total, rate };
}

/** For each commit that no pass has cleared, how many of the failures it would explain. */
function failuresExplained(range: Range, trials: readonly Trial[]): Map<string, number> {
  const explained = new Map(range.commits.map((commit) => [commit, 0]));
  for (const revision of new Set(trials.map(({ commit }) => commit))) {
    const { pass, fail } = tallyOf(trials, revision);
    for (const commit of range.within(revision)) {
      const before = explained.get(commit);
      if (pass > 0) explained.delete(commit);
      else if (before !== undefined) explained.set(commit, before + fail);
    }
  }
  return explained;
}

export function believe(range: Range, suspicion: Suspicion, trials: readonly Trial[]): Belief {
  const { pass, fail } = tallyOf(trials);
  const ranked = (commit: string) => TRUST_IN_RANKING * (suspicion.get(commit) ?? 0);
  const even = (1 - sumOf(range.commits, ranked)) / range.commits.length;

  const culprits = [...failuresExplained(range, trials)].map(([commit, explained]) => {
    const { total, rate } = byChance({ pass, fail: fail - explained });
    return { commit, rate, weight: PRIOR.culprit * (ranked(commit) + even) * total };
  });
  const unexplained = byChance({ pass, fail });
  const chance = { rate: unexplained.rate, weight: PRIOR.chance * unexplained.total };
  const environment = { rate: byChance({ pass: 0, fail: 0 }).rate, weight: pass > 0 ? 0 : PRIOR.environment };

  const all = [...culprits, chance, environment];
  const total = sumOf(all, ({ weight }) => weight);
  const bestChance = likelihood(Math.min(WORST_FLAKE_RATE, fail / Math.max(1, pass + fail)), { pass, fail });
  const odds = sumOf(culprits, ({ weight }) => weight) / PRIOR.culprit / bestChance;
  return {
    culprits: new Map(
      culprits.sort((a, b) => b.weight - a.weight).map(({ commit, weight }) => [commit, weight / total]),
    ),
    environment: environment.weight / total,
    flakeRate: sumOf(all, ({ rate, weight }) => rate * weight) / total,
    missingEvidence: Math.max(0, Math.log2(ODDS_AGAINST_CHANCE / odds)),
  };
}
