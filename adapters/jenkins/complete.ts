import { z } from 'zod';
import type { Project } from '../../schemas/config/project.ts';
import { BadInput, Refused } from '../../schemas/errors.ts';
import type { BuildRef, Event } from '../../schemas/events.ts';
import type { TestReport } from '../../schemas/test-report.ts';
import { readForResult } from '../kit/reports/files.ts';
import { readJenkinsReport } from '../kit/reports/jenkins-json.ts';
import type { JenkinsApi } from './api.ts';
import { readCheckout } from './checkout.ts';
import { pathOf } from './jobs.ts';

// No `stdout`: Jenkins repeats a suite's whole output in each of its cases.
const CASES =
  'className,name,status,age,errorDetails,errorStackTrace,flakyFailures[message,stackTrace],rerunFailures[message]';
const PLAIN = `failCount,skipCount,passCount,totalCount,suites[name,cases[${CASES}]]`;
const TEST_REPORT = { tree: `${PLAIN},childReports[result[${PLAIN}]]`, answer: z.unknown() };

/** A build that recorded no tests, or too many to fetch, is still worth its commit and its log. */
async function readTests(
  api: JenkinsApi,
  build: BuildRef,
  hasFailed: boolean,
  signal: AbortSignal,
): Promise<TestReport | undefined> {
  try {
    const json = await api.ask(`${pathOf(build)}testReport/`, TEST_REPORT, signal);
    return readForResult(hasFailed, (reading) => readJenkinsReport(json, reading));
  } catch (error) {
    if (error instanceof Refused || error instanceof BadInput) return undefined;
    throw error;
  }
}

/** Adds the commit, the pull request and the test report, which a notification leaves out or gets wrong. */
export async function completeBuild(
  api: JenkinsApi,
  event: Event,
  project: Project | undefined,
  signal: AbortSignal,
): Promise<Event> {
  const { build } = event.refs;
  if (!build) return event;

  const isNotified = event.type === 'test_result' && event.series?.part === undefined;
  const known = { refs: { ...event.refs, build }, project, isCommitStated: !isNotified };
  const { refs } = await readCheckout(api, known, signal);
  const completed = { ...event, refs, url: event.url ?? refs.build.url };
  if (completed.type !== 'test_result' || !isNotified) return completed;
  return {
    ...completed,
    tests: (await readTests(api, build, completed.result === 'failed', signal)) ?? completed.tests,
  };
}
