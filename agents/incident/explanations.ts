import type { Explanation } from '../../schemas/workings.ts';
import { versionOf } from './analysis.ts';
import type { Conclusion } from './conclusion.ts';
import { isSuspect } from './rank.ts';

function releaseFinding({ releases, suspect, verdict, rival }: Conclusion): Omit<Explanation, 'name'> {
  const [closest] = releases.ranked;
  if (!closest)
    return releases.knowsDeployments
      ? { state: 'ruled out', evidence: 'none lately' }
      : { state: 'not seen', evidence: '' };
  const { change, timing, commits } = closest;
  const facts = `${change.deployment ? versionOf(change.deployment) : 'the closest commit'} came ${timing}`;
  if (suspect) return { state: verdict === 'likely_change' ? 'likely' : 'possible', evidence: facts };
  if (rival && isSuspect(closest)) {
    const evidence = `${facts}, but the ${rival.name.replace('one ', 'bad ')} explains it better`;
    return { state: 'unlikely', evidence };
  }
  const against = commits[0] && commits[0].score < 0 ? `, and ${commits[0].reasons[0]}` : '';
  return { state: 'unlikely', evidence: facts + against };
}

/** A release, and then its rivals. */
export const explanationsOf = (conclusion: Conclusion): Explanation[] => [
  { name: 'release', ...releaseFinding(conclusion) },
  ...conclusion.rivals.map(({ name, state, evidence }) => ({ name, state, evidence })),
];
