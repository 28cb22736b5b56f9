import { sumOf } from '../ranking.ts';
import type { Belief } from './belief.ts';
import type { Range } from './range.ts';
import type { Trial } from './trials.ts';

/** In bits. When no run would teach more, only commits that cannot be tested are left to tell apart. */
const WORTH_A_RUN = 0.005;

const entropy = (p: number): number =>
  p <= 0 || p >= 1 ? 0 : -p * Math.log2(p) - (1 - p) * Math.log2(1 - p);

/** What a run teaches, in bits, at a revision that is broken with this probability. */
const gainOf = (broken: number, flakeRate: number): number =>
  entropy(broken + (1 - broken) * flakeRate) - (1 - broken) * entropy(flakeRate);

/**
 * A proof takes about a dozen failures, to rule out chance. A search that leans towards broken revisions
 * collects them on its way. The constants are from bench/bisect.ts.
 */
function leaning({ culprits, missingEvidence }: Belief): number {
  const doubt = sumOf(culprits.values(), (p) => (p > 0 ? -p * Math.log2(p) : 0));
  return Math.min(2, (1.2 * missingEvidence) / (doubt + 0.5));
}

/** The revision where a run is expected to teach most, if any would teach something. */
export function mostTelling(range: Range, belief: Belief, trials: readonly Trial[]): string | undefined {
  const revisions = [range.good, ...range.commits];
  const skipped = trials.filter(({ outcome }) => outcome === 'skip').map(({ commit }) => commit);
  const gaps = skipped.map((commit) => revisions.indexOf(commit));
  const tried = new Set(trials.map(({ commit }) => commit));
  const culpritWithin = range.accumulate(belief.culprits);
  const lean = leaning(belief);

  let best: { revision?: string; worth: number } = { worth: 0 };
  for (const [at, revision] of revisions.entries()) {
    const broken = belief.environment + (culpritWithin.get(revision) ?? 0);
    const gain = gainOf(broken, belief.flakeRate);
    if (gain < WORTH_A_RUN || skipped.includes(revision)) continue;
    // Commits that do not build come in stretches, so each skip makes the search step further aside.
    const distance = Math.min(...gaps.map((gap) => Math.abs(gap - at)));
    const builds = tried.has(revision) ? 1 : 1 / (1 + gaps.length / distance);
    const worth = builds * (gain + lean * broken);
    if (worth > best.worth) best = { revision, worth };
  }
  return best.revision;
}
