import { BranchBuild } from '../../../schemas/api/branch.ts';
import { isSameCommit } from '../../../text/wording.ts';
import type { Result } from './results.ts';

export interface Branch {
  name: string;
  /** Newest first. */
  commits: string[];
}

/** What a build server calls a pull request when it does not know its branch. */
const NO_NAME = /^(PR|MR)-\d+$/;

/** A fork's branch can have any name, and some builds have none. Those count by their commits. */
export function isOf({ name, commits }: Branch, { refs, from_fork }: Result): boolean {
  if (refs.branch && !from_fork && !NO_NAME.test(refs.branch)) return refs.branch === name;
  return commits.some((commit) => isSameCommit(commit, refs.commit));
}

/** A result of the newest commit. A rebuild of an old commit is old news, and so is a slow build that was overtaken. */
export function newestOf({ commits }: Branch, results: Result[]): Result | undefined {
  const inOrder = results.toSorted((a, b) => a.sequence - b.sequence);
  const firstOf = (commit: string | undefined) =>
    inOrder.find(({ refs }) => isSameCommit(refs.commit, commit));
  const lastNew = inOrder.findLast((result) => (firstOf(result.refs.commit) ?? result) === result);
  const isListed = commits.some((commit) => isSameCommit(commit, lastNew?.refs.commit));
  return isListed ? commits.map(firstOf).find(Boolean) : (firstOf(commits[0]) ?? lastNew);
}

const laterFirst = ({ refs: { build: a } }: Result, { refs: { build: b } }: Result) =>
  (b?.number ?? 0) - (a?.number ?? 0) || (b?.attempt ?? 1) - (a?.attempt ?? 1);

const STATES = BranchBuild.shape.state.options;

/** Sums up one commit's results. Each job counts with its last build. */
export function buildOf(results: Result[]): (BranchBuild & Pick<Result, 'project'>) | undefined {
  const current = results
    .filter(
      (one) =>
        !results.some((other) => other.refs.build?.job === one.refs.build?.job && laterFirst(other, one) < 0),
    )
    .sort(
      (a, b) =>
        STATES.indexOf(a.state) - STATES.indexOf(b.state) ||
        Number(b.isAnswered) - Number(a.isAnswered) ||
        b.sequence - a.sequence,
    );
  const [worst] = current;
  if (!worst) return undefined;

  // A build's notification repeats its uploads, and the jobs of a matrix repeat each other.
  const firstAt = new Map<string, string>();
  const failures = current
    .flatMap((result) => result.failures)
    .filter(({ file, line, trace_id }) => {
      const place = `${file}:${line}`;
      if (!firstAt.has(place)) firstAt.set(place, trace_id);
      return firstAt.get(place) === trace_id;
    });
  const { project, state, refs, trace_id, title, verdict } = worst;
  return { project, state, commit: refs.commit, trace_id, title, verdict, failures };
}
