import { z } from 'zod';
import { BadInput } from '../../schemas/errors.ts';
import type { Translation, Webhook } from '../../schemas/ports/receive.ts';
import type { TestReport } from '../../schemas/test-report.ts';
import { readAs, readJson } from '../kit/payload/json.ts';
import { webUrl } from '../kit/payload/url.ts';
import { endOf, plainOutput } from '../kit/reports/console.ts';
import { Tally } from '../kit/reports/tally.ts';
import { splitName } from '../kit/reports/values.ts';
import type { DeployJob } from './deployments.ts';
import { BuildResult, finishedBuild } from './events.ts';
import { givenFields } from './fields.ts';
import { buildOf, isJobName, type Job, jobAt, jobNamed } from './jobs.ts';
import { branchIn, commitIn, headIn, pullRequestOf, withoutLogin } from './revision.ts';

const LONGEST_LOG = 200_000;
const WHAT = 'a Jenkins notification';

const Text = z.string().nullish();
const Count = z.int().nonnegative().catch(0);

const Progress = z.object({ build: z.object({ phase: Text, status: Text }) });

const Summary = z.object({
  total: Count,
  failed: Count,
  skipped: Count,
  failed_tests: z.array(z.string()).catch([]),
});

const Finished = z.object({
  name: Text,
  url: Text,
  build: z.object({
    number: z.union([z.number(), z.string().regex(/^\d+$/).transform(Number)]).pipe(z.int().nonnegative()),
    status: BuildResult,
    queue_id: z.int().optional().catch(undefined),
    url: Text,
    full_url: Text,
    log: Text,
    scm: z.object({ url: Text, branch: Text, commit: Text }).nullish(),
    parameters: z.record(z.string(), z.unknown()).nullish(),
    test_summary: Summary.nullish(),
  }),
});

function jobIn({ name, url, build }: z.output<typeof Finished>): Job {
  const job = jobAt(build.url ?? '') ?? jobAt(url ?? '') ?? jobAt(build.full_url ?? '');
  if (job) return job;
  if (name && isJobName(name)) return jobNamed(name);
  throw new BadInput(`the body is not ${WHAT}: it names no job`);
}

function testsIn({ failed_tests, ...counts }: z.output<typeof Summary>): TestReport {
  const tally = new Tally();
  for (const test of failed_tests) tally.list('failures', () => splitName(test));
  return { ...tally.report, ...counts, outcomes: undefined };
}

function refuseOtherFormats({ headers, body }: Webhook): void {
  if (headers['ce-type'] || headers['content-type']?.includes('cloudevents')) throw cloudEventsRefusal();
  if (body.subarray(0, 100).toString().trimStart().startsWith('<')) {
    throw new BadInput(
      "the body is XML: set the Notification plugin's format to JSON, or post a JUnit report to this URL's /junit",
    );
  }
}

const cloudEventsRefusal = () =>
  new BadInput(
    'the CloudEvents plugin is not supported, since it cannot authenticate; use the Notification plugin',
  );

const CloudEvent = z.union([
  z.object({ specversion: z.string() }),
  z.object({ displayName: z.string(), build: z.object({ queueId: z.number() }) }),
]);

/** What the Notification plugin posts at each phase of a build. */
export function translateNotification(webhook: Webhook, deployJobs: DeployJob[]): Translation {
  refuseOtherFormats(webhook);
  const json = readJson(webhook.body);
  if (CloudEvent.safeParse(json).success) throw cloudEventsRefusal();

  const { phase, status } = readAs(Progress, json, WHAT).build;
  if (/^(?:QUEUED|STARTED)$/i.test(phase ?? ''))
    return { ignored: `the build has not finished: its phase is ${phase}` };
  if (phase && !status) return { ignored: 'the build has no result yet' };

  const sent = readAs(Finished, json, WHAT);
  const { number, scm, full_url, log, test_summary } = sent.build;
  const job = jobIn(sent);
  const parameters = givenFields(sent.build.parameters ?? {});
  const branch = branchIn(scm?.branch);
  const facts = {
    result: sent.build.status,
    refs: {
      build: { ...buildOf(job, number), url: webUrl(full_url)?.href },
      repository: scm?.url ? withoutLogin(scm.url) : undefined,
      commit: headIn(parameters) ?? commitIn(scm?.commit),
      branch: parameters.ghprbSourceBranch ?? branch,
      pull_request: pullRequestOf(job.name, parameters, branch),
    },
    tests: test_summary ? testsIn(test_summary) : undefined,
    log: log ? endOf(plainOutput(log), LONGEST_LOG) : undefined,
  };
  const occasion = { commit: facts.refs.commit, queueId: sent.build.queue_id };
  return finishedBuild(facts, occasion, parameters, deployJobs);
}
