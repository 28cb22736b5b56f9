import { hash } from 'node:crypto';
import { z } from 'zod';
import { outputEncodingOf } from '../../schemas/config/project.ts';
import { BadInput } from '../../schemas/errors.ts';
import { parseOr } from '../../schemas/parse.ts';
import type { Reception, Translation, Webhook } from '../../schemas/ports/receive.ts';
import { decodeLossy } from '../../text/decode.ts';
import { MOST_ATTEMPTS, orderOf } from '../kit/payload/attempt.ts';
import { webUrl } from '../kit/payload/url.ts';
import { readForResult, readReports, unpackReports } from '../kit/reports/files.ts';
import { tailOf } from '../kit/reports/log.ts';
import { type NamedBytes, Unpacker } from '../kit/reports/unpack.ts';
import { BuildResult, testResultOf } from './events.ts';
import { CommitField, Field, givenFields, JobField, NumberField } from './fields.ts';
import { buildOf, jobNamed } from './jobs.ts';
import { readUpload } from './multipart.ts';
import { branchIn, pullRequestOf, withoutLogin } from './revision.ts';

const Query = z.object({
  job: JobField,
  build: NumberField,
  attempt: NumberField.pipe(z.number().min(1).max(MOST_ATTEMPTS)).optional(),
  commit: CommitField.optional(),
  head: CommitField.optional(),
  parts: NumberField.refine((parts) => parts > 0, 'must be at least 1').optional(),
  part: Field.optional(),
  url: Field.transform((url) => webUrl(url))
    .pipe(z.instanceof(URL, { error: 'is not an http or https URL' }))
    .transform(({ href }) => withoutLogin(href))
    .optional(),
  branch: Field.optional(),
  pr: NumberField.optional(),
  result: BuildResult.optional(),
});

/** The end of the logs that came with an upload, one after the other. */
async function logIn(logs: NamedBytes[], unpacker: Unpacker, encoding?: string): Promise<string | undefined> {
  const texts: Buffer[] = [];
  for (const log of logs)
    for (const { bytes } of await unpacker.filesIn(log))
      texts.push(Buffer.from(`${decodeLossy(bytes, encoding).trimEnd()}\n`));
  const { text } = await tailOf(texts);
  return /\S/.test(text) ? text : undefined;
}

/** Jenkins ends a finished build's log with its result. */
const resultIn = (log = '') =>
  BuildResult.safeParse(/Finished: ([A-Z_]+)\s*$/.exec(log.slice(-100))?.[1]).data;

export const digestOf = (files: NamedBytes[], label: string | undefined): string =>
  hash(
    'sha256',
    [...files.map(({ bytes }) => hash('sha256', bytes)).sort(), ...(label ? [label] : [])].join(),
  );

/** `job=$JOB_NAME` in a URL loses one level of escaping, so that the branch `feature/x` looks like a folder. */
const withEscapedBranch = (job: string, branch: string | undefined): string =>
  branch && job.endsWith(`/${branch}`) ? job.slice(0, -branch.length) + branch.replaceAll('/', '%2F') : job;

/** Test reports that a pipeline posts itself. Each upload is one part of its build, so that parallel stages add up. */
export async function translateUpload(webhook: Webhook, reception?: Reception): Promise<Translation> {
  const { reports, logs, fields } = await readUpload(webhook);
  const query = parseOr(
    Query,
    { ...givenFields(fields), ...givenFields(webhook.query) },
    (problems) => new BadInput(`the query is wrong: ${problems}`),
  );
  const branch = branchIn(query.branch);
  const job = withEscapedBranch(query.job, branch);
  const refs = {
    build: { ...buildOf(jobNamed(job), query.build), attempt: query.attempt, url: query.url },
    commit: query.head ?? query.commit,
    branch,
    pull_request: query.pr ? { number: query.pr } : pullRequestOf(job, {}),
  };
  const encoding = outputEncodingOf(reception?.projectOf(testResultOf({ result: 'failed', refs })));

  const unpacker = new Unpacker();
  const files = await unpackReports(reports, unpacker);
  const log = await logIn(logs, unpacker, encoding);
  // Without a report, nothing says that the build passed.
  const stated = query.result ?? resultIn(log) ?? (files.length > 0 ? 'passed' : 'failed');
  const tests =
    files.length > 0
      ? readForResult(stated === 'failed', (reading) => readReports(files, { ...reading, encoding }))
      : undefined;

  const merge_commit = query.commit === refs.commit ? undefined : query.commit;
  // A build can be red with a green report, as when a test file did not load. It is never green with a red one.
  const result = tests?.failed || tests?.failures.length ? 'failed' : stated;
  const is_cut_short = (stated === 'aborted' && result === 'failed') || undefined;
  // A log may have grown when the same reports are sent again.
  const part = digestOf(files.length > 0 ? files : logs, query.part);
  const build = orderOf(refs.build);
  return {
    identity: [job, build, query.commit, query.pr, result, part, ...(log ? ['log'] : [])].map(String),
    event: testResultOf({ result, refs, tests, log, parts: query.parts, merge_commit, is_cut_short }, part),
  };
}
