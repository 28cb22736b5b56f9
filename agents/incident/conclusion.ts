import { partsOf } from '../analysis/words.ts';
import type { Origin } from './origin.ts';
import { isSuspect, LIKELY, type RankedChange } from './rank.ts';
import type { Releases } from './releases.ts';
import type { Rival, RivalName } from './rivals/rival.ts';
import { runtimePaths } from './signals.ts';

/** All that was weighed for one service. */
export interface Weighing {
  origin: Origin;
  rivals: Rival[];
  releases: Releases;
}

export interface Conclusion extends Weighing {
  verdict: 'likely_change' | 'possible_change' | 'no_change' | 'unknown';
  suspect?: RankedChange;
  /** The rival that explains it best. Beside a suspect, it is how that did its harm. */
  rival?: Rival;
}

/** A change is likely only if no other comes this close to its score. */
const CLEAR_LEAD = 0.3;

/** Causes before their effects: traffic exhausts CPU, and a lack of memory brings restarts. */
const PRECEDENCE: RivalName[] = ['traffic', 'disk', 'node', 'memory', 'one instance', 'restarts', 'CPU'];

/** What a release can bring about by itself, with the words of a commit that would. */
const OF_RELEASES: Partial<Record<RivalName, RegExp>> = {
  memory: /^(mem|memory|heap|xmx|cach(e|es|ing)|buffers?|preload|limits?|resources)$/,
  CPU: /^(cpu|threads?|workers?|regex|hash(ing)?|compress(ion)?|limits?|resources)$/,
  restarts: /^(startup|boot|init|probes?|liveness|entrypoint|dockerfile)$/,
};

function isAbout({ commits }: RankedChange, words: RegExp): boolean {
  return commits.some(
    ({ commit, score }) =>
      score >= 0 &&
      partsOf([commit.subject, ...runtimePaths(commit).slice(0, 20)].join(' ')).some((word) =>
        words.test(word.toLowerCase()),
      ),
  );
}

/** A deployment that came earlier is not thereby the cause: it must beat what else the metrics show. */
export function conclude(weighing: Weighing): Conclusion {
  const { origin, rivals, releases } = weighing;
  const [rival] = PRECEDENCE.flatMap((name) => rivals.filter((each) => each.name === name && each.cause));
  const [suspect, second] = releases.ranked.filter(isSuspect);
  const words = rival && OF_RELEASES[rival.name];

  if (!suspect || (rival && !(words && suspect.isClose && suspect.change.deployment))) {
    const isKnown = rival || origin.trouble || releases.knowsDeployments || releases.knowsCommits;
    return { ...weighing, rival, verdict: isKnown ? 'no_change' : 'unknown' };
  }

  const isTied = suspect.commits[0]?.isTied ?? false;
  const deployed = suspect.change.deployment?.service;
  const isItsOwn = deployed === undefined || origin.service === undefined || deployed === origin.service;
  // Timing alone speaks only for a deployment, and only where a metric shows when the trouble began.
  const hasEvidence = words
    ? isAbout(suspect, words)
    : suspect.isClose && (isTied || (origin.onset !== undefined && suspect.change.deployment !== undefined));
  const leads = suspect.score >= Math.max(LIKELY, (second?.score ?? 0) + CLEAR_LEAD);
  return {
    ...weighing,
    rival,
    suspect,
    verdict: leads && hasEvidence && isItsOwn ? 'likely_change' : 'possible_change',
  };
}

/** For a conclusion that another service's unexplained trouble puts in doubt. */
export const doubted = (conclusion: Conclusion): Conclusion =>
  conclusion.verdict === 'likely_change' ? { ...conclusion, verdict: 'possible_change' } : conclusion;
