import { z } from 'zod';
import type { BuildRef, DraftEvent, References, TestResultEvent } from '../../schemas/events.ts';
import type { Labels } from '../../schemas/names.ts';
import type { Translation } from '../../schemas/ports/receive.ts';
import type { TestReport } from '../../schemas/test-report.ts';
import { counted } from '../../text/wording.ts';
import { orderOf } from '../kit/payload/attempt.ts';
import { type DeployJob, deploymentOf } from './deployments.ts';

type Result = TestResultEvent['result'];

const RESULTS = {
  SUCCESS: 'passed',
  UNSTABLE: 'failed',
  FAILURE: 'failed',
  ABORTED: 'aborted',
  NOT_BUILT: 'aborted',
} as const;

export const BuildResult = z
  .string()
  .toUpperCase()
  .pipe(z.enum(Object.keys(RESULTS) as (keyof typeof RESULTS)[]))
  .transform((status): Result => RESULTS[status]);

export interface BuildFacts {
  result: Result;
  refs: References & { build: BuildRef };
  tests?: TestReport;
  log?: string;
  parts?: number;
  merge_commit?: string;
  is_cut_short?: true;
  timestamp?: string;
}

export function testResultOf(facts: BuildFacts, part?: string): DraftEvent {
  const { job, number, url } = facts.refs.build;
  const { result, tests } = facts;
  const detail = tests?.failed
    ? `: ${tests.failed.toLocaleString('en')} of ${counted(tests.total, 'test')}`
    : '';
  return {
    type: 'test_result',
    title: `${job} #${number} ${result}${result === 'failed' ? detail : ''}`,
    source: { component: 'jenkins' },
    url,
    from_fork: false,
    series: { key: job, order: orderOf(facts.refs.build), part },
    ...facts,
  };
}

/**
 * A job that was made again counts from 1, so the number alone names no build. The notification's commit tells them
 * apart. A Pipeline's has none, and there its place in Jenkins's queue does.
 */
export interface Occasion {
  commit?: string;
  queueId?: number;
}

/** What a finished build means, whether Jenkins told us or we asked. All phases with one outcome are one event. */
export function finishedBuild(
  facts: BuildFacts,
  { commit, queueId }: Occasion,
  parameters: Labels,
  deployJobs: DeployJob[],
): Translation {
  const { job, number } = facts.refs.build;
  const deployJob = facts.result === 'passed' && deployJobs.find(({ matches }) => matches(job));
  return {
    identity: [job, String(number), facts.result, String(commit ?? queueId ?? '')],
    event: deployJob ? deploymentOf(deployJob, facts, parameters) : testResultOf(facts),
  };
}
