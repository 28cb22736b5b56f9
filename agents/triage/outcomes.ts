import type { TestResultEvent } from '../../schemas/events.ts';
import type { ReportInput } from '../../schemas/report.ts';
import type { TestReport } from '../../schemas/test-report.ts';
import type { WholeBuild } from '../../schemas/tools/test-history.ts';
import { counted } from '../../text/wording.ts';
import { code, listTests } from './names.ts';

type Counts = Pick<TestReport, 'total' | 'failed' | 'skipped'>;

const ran = (counts: Counts | undefined) => (counts ? counts.total - counts.skipped : 0);

/** "1 of 3 parts", while some are known to be missing. */
const partsSoFar = ({ is_complete, uploads, parts }: WholeBuild): string | undefined =>
  parts && !is_complete ? `${uploads} of ${counted(parts, 'part')}` : undefined;

/** "2 of 300 tests failed in `shop`, build 7". Nothing if none has. */
export function tallyOf({ tests, refs }: TestResultEvent, build: WholeBuild | undefined): string | undefined {
  const counts = build ?? tests;
  if (!counts?.failed) return undefined;
  const parts = build && partsSoFar(build);
  const where = refs.build ? ` in ${code(refs.build.job)}, build ${refs.build.number}` : '';
  return `${counts.failed.toLocaleString('en')} of ${counted(counts.total, 'test')} failed${where}${parts ? `, with ${parts} reported` : ''}`;
}

export const isUpload = ({ series }: TestResultEvent): boolean => series?.part !== undefined;

const notRun = ({ not_run }: WholeBuild): string | undefined =>
  not_run &&
  `${counted(not_run.tests, 'test')} that failed in build ${not_run.failed_in} ${not_run.tests === 1 ? 'has' : 'have'} not run`;

function passedTitle(tests: TestReport | undefined, counts: Counts | undefined): string {
  if (tests?.failures.length) return `The build passed, although ${listTests(tests.failures, 2)} failed`;
  if (counts?.failed) return `The build passed, although ${counted(counts.failed, 'test')} failed`;
  if (tests?.flaky.length) return `Passed, but ${listTests(tests.flaky, 2)} only on a rerun`;
  return ran(counts) > 0 ? `${counted(ran(counts), 'test')} passed` : 'The build passed';
}

/** Why a green upload does not make its build green. */
function whyNotGreen(build: WholeBuild): string | undefined {
  if (build.failed > 0)
    return `Another part of this build failed: ${build.failed.toLocaleString('en')} of ${counted(build.total, 'test')}`;
  if (!build.passed) return 'Another part of this build failed';
  if (build.is_complete) return undefined;
  const parts = partsSoFar(build);
  const missing = [notRun(build), parts && `only ${parts} ${build.uploads === 1 ? 'has' : 'have'} reported`];
  const reasons = missing.filter(Boolean).join(', and ');
  return reasons ? `Not green yet: ${reasons}` : undefined;
}

/** With no `parts`, nothing may ever say that the build has ended. */
function ifQuiet(build: WholeBuild): ReportInput['if_quiet'] {
  if (build.parts || !build.passed || build.failed > 0 || !build.not_run) return undefined;
  return {
    title: `${counted(ran(build), 'test')} passed, but ${notRun(build)}`,
    summary: 'No more of this build has come, and nothing has said that it is complete.',
    not_run: build.not_run.ids ?? [],
  };
}

export function passedReport(event: TestResultEvent, build: WholeBuild | undefined): ReportInput {
  const { tests } = event;
  const notGreen = build && isUpload(event) && whyNotGreen(build);
  if (notGreen) {
    const summary = build.passed ? `So far, ${counted(ran(build), 'test')} ran with no failure.` : undefined;
    const tally = tallyOf(event, build);
    return {
      title: notGreen,
      verdict: 'unknown',
      summary,
      tally,
      provisional: true,
      if_quiet: ifQuiet(build),
    };
  }
  const missing = build && notRun(build);
  return {
    title: passedTitle(tests, build ?? tests),
    verdict: 'passed',
    all_clear: true,
    ...(missing && { summary: `${missing}.` }),
  };
}

/** A build that was stopped proves nothing either way, so the comment stays as it is. */
export const abortedReport = (): ReportInput => ({
  title: 'The build was aborted',
  verdict: 'unknown',
  silent: true,
});
