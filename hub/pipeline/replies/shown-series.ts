import { Refused } from '../../../schemas/errors.ts';
import type { Report } from '../../../schemas/report.ts';
import type { Setup } from '../../policy/setup.ts';
import type { Journal } from '../../store/journal/journal.ts';
import { loadRun, type ReportedRun } from './outgoing.ts';
import type { ReportPointer, SeriesState } from './sections.ts';

interface Parts {
  setup: Setup;
  journal: Journal;
}

/** A report that has expired or was erased drops out of the comment. */
async function loadAll(parts: Parts, pointers: ReportPointer[]): Promise<ReportedRun[]> {
  const runs = pointers.map(({ trace, route }) =>
    loadRun(parts, trace, route).catch((error: unknown) => {
      if (error instanceof Refused) return [];
      throw error;
    }),
  );
  return (await Promise.all(runs)).flat();
}

const saying = (run: ReportedRun, change: Partial<Report>): ReportedRun => ({
  ...run,
  report: { ...run.report, report: { ...run.report.report, ...change } },
});

function withTally(run: ReportedRun, latest: string | undefined): ReportedRun {
  const { summary, tally } = run.report.report;
  return summary && tally && latest ? saying(run, { summary: summary.replace(tally, () => latest) }) : run;
}

/** The runs that a comment shows for one series, with what has been learnt since they were written. */
export async function runsOf(parts: Parts, { reports, counted }: SeriesState): Promise<ReportedRun[]> {
  const [runs, [last]] = await Promise.all([
    loadAll(parts, reports),
    loadAll(parts, counted ? [counted] : []),
  ]);
  return runs.map((run) => withTally(run, last?.report.report.tally));
}
