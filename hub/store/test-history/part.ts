import type { TestResultEvent } from '../../../schemas/events.ts';
import type { Rerun } from '../../../schemas/proof.ts';
import type { TestReport } from '../../../schemas/test-report.ts';
import type { FailureRow } from '../index/test-results.ts';
import type { Hashes } from './hashes.ts';

export type Counts = Pick<TestReport, 'total' | 'failed' | 'skipped'>;

/** What the index keeps, encrypted, of one test result: an upload, or the CI system's word that a build has ended. */
export interface Facts {
  result: TestResultEvent['result'];
  /** Equal for uploads of the same reports. The CI system's own word has none. */
  upload?: string;
  parts?: number;
  attempt?: number;
  counts?: Counts;
  /** It names each test that failed. */
  namesFailures: boolean;
  isPullRequest: boolean;
  /** No stranger can have written its code. */
  isTrusted: boolean;
  /** The CI system and the forge have been asked about it. */
  isCompleted: boolean;
  commit?: string;
  /** As the webhook had it. The CI system may know better. */
  statedCommit?: string;
  mergeCommit?: string;
  baseCommit?: string;
  /** What running them again showed of its failing tests, by their hashes. */
  reruns?: Record<string, Rerun['showed']>;
}

export interface Part extends Facts {
  trace: string;
  sequence: number;
  time: number;
  job: string;
  number: number;
  line: string;
  /** Missing if it does not say which tests ran. */
  list?: { id: string; changes: string };
}

/** Where a result belongs. One that names no build is a job of its own. */
export const placeOf = ({ refs, trace_id }: TestResultEvent, hashes: Hashes) => ({
  job: hashes.job(refs.build?.job ?? trace_id),
  number: refs.build?.number ?? 0,
  line: hashes.line(refs),
});

export function factsOf(event: TestResultEvent): Omit<Facts, 'isTrusted' | 'isCompleted'> {
  const { result, series, parts, tests, refs } = event;
  const failures = tests?.failures.length ?? 0;
  return {
    result,
    upload: series?.part,
    parts,
    attempt: refs.build?.attempt,
    counts: tests && { total: tests.total, failed: tests.failed, skipped: tests.skipped },
    namesFailures: failures >= (tests?.failed ?? 0) && (failures > 0 || result === 'passed'),
    isPullRequest: refs.pull_request !== undefined,
    commit: refs.commit,
    mergeCommit: event.merge_commit,
    baseCommit: refs.pull_request?.base_commit,
  };
}

export function failuresOf({ tests }: TestResultEvent, hashes: Hashes, sequence: number): FailureRow[] {
  return ([0, 1] as const).flatMap((retried) =>
    ((retried ? tests?.flaky : tests?.failures) ?? []).map((test) => ({
      sequence,
      test: hashes.test(test),
      retried,
      ...hashes.failure(test),
    })),
  );
}
