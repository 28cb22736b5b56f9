import type { ProofWorkings } from '../../schemas/workings.ts';
import { oneLine } from '../../text/wording.ts';
import type { Range } from '../analysis/bisect/range.ts';
import type { Context } from '../triage/context.ts';
import type { Experiment } from './experiment.ts';

export function workingsOf({ log }: Experiment, range: Range, { event, change }: Context): ProofWorkings {
  const newestFirst = range.commits.toReversed();
  const tried = new Set(log.map(({ commit }) => commit));
  // A fork's whole change is one step, which its last commit's subject does not describe.
  const described = event.from_fork ? [] : change.commits;
  const subjects = new Map(described.map(({ commit, subject }) => [commit, oneLine(subject, 100)]));
  const suspected = newestFirst.flatMap((commit, place) =>
    tried.has(commit) ? { commit, place, subject: subjects.get(commit) } : [],
  );
  const earlier = [...tried].filter((commit) => !newestFirst.includes(commit)).map((commit) => ({ commit }));
  return { searched: newestFirst.length, commits: [...suspected, ...earlier], runs: log };
}
