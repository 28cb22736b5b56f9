import { isSameCommit } from '../../../text/wording.ts';
import type { Counts, Part } from './part.ts';

const NO_TESTS: Counts = { total: 0, failed: 0, skipped: 0 };
/** No build of a job takes so much longer than a later one. */
const OVERTAKING_MS = 60 * 60_000;

const sum = (parts: Part[]): Counts =>
  parts.reduce(
    (all, { counts = NO_TESTS }) => ({
      total: all.total + counts.total,
      failed: all.failed + counts.failed,
      skipped: all.skipped + counts.skipped,
    }),
    NO_TESTS,
  );

/** For sorting one job's builds. A re-run that keeps its number is a later build. */
export const laterFirst = ({ head: a }: Build, { head: b }: Build): number =>
  b.number - a.number || (b.attempt ?? 1) - (a.attempt ?? 1);

export const isAfter = (one: Build, other: Build): boolean => laterFirst(one, other) < 0;

/** One build, put together from its uploads and its notification. */
export class Build {
  /** The part that knows most about what was built. */
  readonly head: Part;
  /** One for each set of reports, however often it was sent. */
  readonly uploads: Part[];
  readonly notification: Part | undefined;
  readonly counts: Counts;
  readonly declaredParts: number | undefined;
  readonly mergeCommit: string | undefined;

  constructor(readonly parts: [Part, ...Part[]]) {
    const rank = ({ isCompleted, commit }: Part) => 2 * Number(isCompleted) + Number(!!commit);
    this.head = parts.reduce((best, part) => (rank(part) > rank(best) ? part : best));
    const byUpload = new Map(parts.map((part) => [part.upload, part]));
    this.notification = byUpload.get(undefined);
    this.uploads = [...byUpload.values()].filter(({ upload }) => upload !== undefined);
    // The CI system's own report repeats the uploads.
    const [uploaded, notified] = [sum(this.uploads), this.notification?.counts ?? NO_TESTS];
    this.counts = notified.total >= uploaded.total ? notified : uploaded;
    this.declaredParts = Math.max(0, ...parts.map((part) => part.parts ?? 0)) || undefined;
    this.mergeCommit = parts.find(({ mergeCommit }) => mergeCommit)?.mergeCommit;
  }

  get number(): number {
    return this.head.number;
  }

  get passed(): boolean {
    return this.parts.every(({ result, counts }) => result === 'passed' && !counts?.failed);
  }

  get isComplete(): boolean {
    return this.notification !== undefined || this.uploads.length >= (this.declaredParts ?? Infinity);
  }

  /** More uploads are known to be coming. */
  get lacksParts(): boolean {
    return this.declaredParts !== undefined && !this.isComplete;
  }

  /** A stranger's build says whatever its author likes, and a stopped one fails what it was running. */
  get isEvidence(): boolean {
    return this.head.isTrusted && !this.isAborted;
  }

  get isAborted(): boolean {
    return this.parts.some(({ result }) => result === 'aborted');
  }

  /** A pull request is often built merged with its target, so the same commit on a newer target is other code. */
  isRebuildOf(other: Build): boolean {
    const [a, b] = [this.head, other.head];
    if (a.job !== b.job || !isSameCommit(a.commit, b.commit)) return false;
    // An attempt checks out what the first did, wherever the target has moved since.
    if (a.number === b.number) return laterFirst(this, other) !== 0;
    if (this.mergeCommit || other.mergeCommit) return isSameCommit(this.mergeCommit, other.mergeCommit);
    return (!a.isPullRequest && !b.isPullRequest) || (a.line === b.line && a.baseCommit === b.baseCommit);
  }
}

export const wholeOf = (build: Build) => ({
  is_complete: build.isComplete,
  uploads: build.uploads.length,
  parts: build.declaredParts,
  passed: build.passed,
  ...build.counts,
});

/** A job that was made again counts from 1, so the number alone names no build. */
const belongTogether = (a: Part, b: Part) =>
  !a.commit || !b.commit || isSameCommit(a.commit, b.commit) || isSameCommit(a.statedCommit, b.statedCommit);

export function buildsOf(parts: Part[]): Build[] {
  const byNumber = new Map<string, [Part, ...Part[]][]>();
  for (const part of parts) {
    const key = `${part.job} ${part.number} ${part.attempt ?? 1}`;
    const groups = byNumber.get(key) ?? [];
    const group = groups.findLast((others) => others.every((other) => belongTogether(part, other)));
    if (group) group.push(part);
    else byNumber.set(key, [...groups, [part]]);
  }
  return [...byNumber.values()].flat().map((group) => new Build(group));
}

/** One job's builds, newest code first: a rebuild of an old commit stands with that commit. */
export function inOrder(builds: Build[]): Build[] {
  const madeAt = Math.max(0, ...builds.flatMap(({ head }) => (head.number === 1 ? head.time : [])));
  const current = builds.filter(({ head }) => head.time > madeAt - OVERTAKING_MS);
  const firstBuilt = new Map<string | undefined, number>();
  for (const { head } of current)
    if (head.commit)
      firstBuilt.set(head.commit, Math.min(head.number, firstBuilt.get(head.commit) ?? Infinity));
  const age = ({ head }: Build) => firstBuilt.get(head.commit) ?? head.number;
  return current.sort((a, b) => age(b) - age(a) || laterFirst(a, b));
}

/** The builds of each job, in order. */
export function byJob(builds: Build[]): Build[][] {
  const jobs = [...new Set(builds.map(({ head }) => head.job))];
  return jobs.map((job) => inOrder(builds.filter(({ head }) => head.job === job)));
}
