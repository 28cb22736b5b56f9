import type { Project } from '../../../../schemas/config/project.ts';
import type { BuildRef, DraftEvent, References, TestResultEvent } from '../../../../schemas/events.ts';
import type { TranslatedEvent, Translation } from '../../../../schemas/ports/receive.ts';
import type { TestReport } from '../../../../schemas/test-report.ts';
import type { Visibility } from '../forge.ts';

export type Result = TestResultEvent['result'];

/** One attempt at a workflow run or pipeline, as both its webhook and the API's list tell of it. */
export interface FinishedRun {
  result: Result;
  refs: References & { repository: string; build: BuildRef };
  /** Any number that tells this attempt from the run's others. */
  attempt: number;
  series: { key: string; order: number };
  finishedAt: string | undefined;
  user: string | undefined;
  fromFork: boolean;
  visibility: Visibility | undefined;
}

export interface Job {
  id: number;
  name: string;
  url?: string;
  /** A job that was skipped, or that may fail, has passed. */
  result: Result;
}

export interface JobReport {
  name: string;
  tests: TestReport;
}

/** One attempt's part of the API, for the length of one piece of work. */
export interface CiRun {
  /** Adds what the webhook left out, but for the tests. */
  complete(): Promise<TestResultEvent>;
  jobs(): Promise<Job[]>;
  /** Those that can be read. The encoding is for any that name none. */
  reports(encoding: string | undefined): Promise<JobReport[]>;
  log(job: Job): Promise<AsyncIterable<Buffer>>;
  /** Whether a later attempt has begun. */
  isOvertaken(): Promise<boolean>;
  /** Starts the jobs again that did not pass. */
  rerun(): Promise<void>;
}

/** The event of a run, which always names these two. */
export type RunEvent = TestResultEvent & Pick<FinishedRun, 'refs'>;

/** What differs between GitHub Actions and GitLab CI. */
export interface Ci {
  run(event: RunEvent, project: Project | undefined, signal: AbortSignal): CiRun;
  /** Oldest first. */
  finishedSince(repository: string, since: Date, signal: AbortSignal): AsyncIterable<Translation>;
}

export const titleOf = ({ job, number }: BuildRef, result: Result) => `${job} #${number} ${result}`;

export function testResultOf(component: string, run: FinishedRun): TranslatedEvent {
  const { result, refs, series } = run;
  const event: DraftEvent = {
    type: 'test_result',
    title: titleOf(refs.build, result),
    timestamp: run.finishedAt,
    source: { component, user: run.user },
    url: refs.build.url,
    refs,
    from_fork: run.fromFork,
    visibility: run.visibility,
    series,
    result,
  };
  return {
    identity: [refs.repository.toLowerCase(), refs.build.path, run.attempt, result].map(String),
    event,
  };
}
