import { z } from 'zod';
import { BadInput } from '../../schemas/errors.ts';
import type { LintRun } from '../../schemas/lint-run.ts';
import { parseOr } from '../../schemas/parse.ts';
import type { Translation, Webhook } from '../../schemas/ports/receive.ts';
import { Severity } from '../../schemas/report.ts';
import { counted, isSameCommit, oneLine } from '../../text/wording.ts';
import { readSarif } from '../kit/reports/sarif.ts';
import { type NamedBytes, Unpacker } from '../kit/reports/unpack.ts';
import { CommitField, Field, givenFields, JobField, NumberField } from './fields.ts';
import { buildOf, jobNamed } from './jobs.ts';
import { readUpload } from './multipart.ts';
import { digestOf } from './upload.ts';

const MOST = { runs: 200, results: 20_000 };

const Query = z.object({
  job: JobField,
  build: NumberField,
  commit: CommitField,
  head: CommitField.optional(),
  folder: Field.transform(
    (folder) => folder.replaceAll('\\', '/').replace(/^\.?\/|\/$|^\.$/g, '') || undefined,
  ).optional(),
  at_most: Severity.default('error'),
});

/** Whatever else an archive holds is passed over, and so are the copies that macOS adds. */
const isLog = ({ name = '', isMember }: NamedBytes) =>
  !isMember || /(^|\/)(?!\._)[^/]*\.sarif(\.json)?$/i.test(name);

function runsIn({ name, bytes }: NamedBytes): LintRun[] {
  try {
    return readSarif(bytes);
  } catch (error) {
    throw name && error instanceof BadInput ? new BadInput(`${oneLine(name)}: ${error.message}`) : error;
  }
}

const milderOf = (a: Severity, b: Severity) =>
  Severity.options.indexOf(a) < Severity.options.indexOf(b) ? a : b;

/** Linters' results in SARIF, which a pipeline posts itself. */
export async function translateLintUpload(webhook: Webhook): Promise<Translation> {
  const { reports, fields } = await readUpload(webhook);
  const {
    job,
    build,
    commit,
    head = commit,
    folder,
    at_most,
  } = parseOr(
    Query,
    { ...givenFields(fields), ...givenFields(webhook.query) },
    (problems) => new BadInput(`the query is wrong: ${problems}`),
  );
  const unpacker = new Unpacker();
  const unpacked: NamedBytes[][] = [];
  for (const report of reports) unpacked.push(await unpacker.filesIn(report));
  const logs = unpacked.flat().filter(isLog);
  if (logs.length === 0) throw new BadInput('the upload holds no file named *.sarif');

  const runs = logs.flatMap(runsIn).map((run) => ({
    ...run,
    folder,
    results: run.results.map((result) => ({ ...result, severity: milderOf(result.severity, at_most) })),
  }));
  const results = runs.reduce((sum, run) => sum + run.results.length + run.unread.length, 0);
  if (results > MOST.results || runs.length > MOST.runs)
    throw new BadInput(
      `an upload may hold ${counted(MOST.results, 'result')} of ${MOST.runs} runs; lint only the changed files`,
    );
  const linters = [...new Set(runs.map(({ linter }) => linter))].join(', ');
  return {
    identity: [job, build, commit, head, at_most, digestOf(logs, folder)].map(String),
    event: {
      type: 'lint_result',
      title: `${job} #${build}: ${counted(results, 'result')} of ${linters}`,
      source: { component: 'jenkins' },
      refs: { build: buildOf(jobNamed(job), build), commit: head },
      from_fork: false,
      quiet: "these results are kept for the review of their commit's pull request",
      runs,
      merge_commit: isSameCommit(head, commit) ? undefined : commit,
    },
  };
}
