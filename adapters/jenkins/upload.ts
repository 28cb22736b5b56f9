import { hash } from 'node:crypto';
import { z } from 'zod';
import { BadInput } from '../../schemas/errors.ts';
import { parseOr } from '../../schemas/parse.ts';
import type { Translation, Webhook } from '../../schemas/ports/receive.ts';
import type { TestReport } from '../../schemas/test-report.ts';
import { oneLine } from '../../schemas/text.ts';
import { BuildResult, testResultOf } from './events.ts';
import { CommitField, Field, givenFields, JobField, NumberField } from './fields.ts';
import { buildOf, jobNamed } from './jobs.ts';
import { readUpload, type UploadedFile } from './multipart.ts';
import { readTestReport } from './reports/index.ts';
import { mergeReports } from './reports/tally.ts';
import { branchIn, pullRequestOf } from './revision.ts';

const Query = z.object({
  job: JobField,
  build: NumberField,
  commit: CommitField.optional(),
  head: CommitField.optional(),
  parts: NumberField.refine((parts) => parts > 0, 'must be at least 1').optional(),
  branch: Field.optional(),
  pr: NumberField.optional(),
  result: BuildResult.optional(),
});

function reportIn({ name, bytes }: UploadedFile): TestReport {
  try {
    return readTestReport(bytes);
  } catch (error) {
    throw name && error instanceof BadInput ? new BadInput(`${oneLine(name)}: ${error.message}`) : error;
  }
}

/** `job=$JOB_NAME` in a URL loses one level of escaping, so that the branch `feature/x` looks like a folder. */
const withEscapedBranch = (job: string, branch: string | undefined): string =>
  branch && job.endsWith(`/${branch}`) ? job.slice(0, -branch.length) + branch.replaceAll('/', '%2F') : job;

/** Test reports that a pipeline posts itself. Each upload is one part of its build, so that parallel stages add up. */
export async function translateUpload(webhook: Webhook): Promise<Translation> {
  const { files, fields } = await readUpload(webhook);
  const query = parseOr(
    Query,
    { ...givenFields(fields), ...givenFields(webhook.query) },
    (problems) => new BadInput(`the query is wrong: ${problems}`),
  );
  const tests = mergeReports(files.map(reportIn));

  const branch = branchIn(query.branch);
  const job = withEscapedBranch(query.job, branch);
  const refs = {
    build: buildOf(jobNamed(job), query.build),
    commit: query.head ?? query.commit,
    branch,
    pull_request: query.pr ? { number: query.pr } : pullRequestOf(job, {}),
  };
  const merge_commit = query.commit === refs.commit ? undefined : query.commit;
  // A build can be red with a green report, as when a test file did not load. It is never green with a red one.
  const hasFailures = tests.failed > 0 || tests.failures.length > 0;
  const result = hasFailures ? 'failed' : (query.result ?? 'passed');
  const part = hash(
    'sha256',
    files
      .map(({ bytes }) => hash('sha256', bytes))
      .sort()
      .join(),
  );
  return {
    identity: [job, query.build, query.commit, query.pr, result, part].map(String),
    event: testResultOf({ result, refs, tests, parts: query.parts, merge_commit }, part),
  };
}
