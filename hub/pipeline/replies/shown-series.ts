import { Refused } from '../../../schemas/errors.ts';
import type { Evidence, Report } from '../../../schemas/report.ts';
import { code, testName } from '../../../text/test-names.ts';
import type { Setup } from '../../policy/setup.ts';
import type { Journal } from '../../store/journal/journal.ts';
import type { Keyring } from '../../store/keys/keyring.ts';
import { Hashes } from '../../store/test-history/hashes.ts';
import { loadRun, type ReportedRun } from './outgoing.ts';
import type { ReportPointer, SeriesState } from './sections.ts';

interface Parts {
  setup: Setup;
  keyring: Keyring;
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

/** The names come from the thread's own earlier traces at each delivery, so that no trace holds another's text. */
function settled({ keyring, setup }: Parts, run: ReportedRun, earlier: ReportedRun[]): ReportedRun {
  const { if_quiet, evidence } = run.report.report;
  if (!if_quiet) return run;
  const hashes = new Hashes(keyring, setup.names.idOf('projects', run.event.project));
  const failed = earlier.flatMap(
    ({ event }) => (event.type === 'test_result' && event.tests?.failures) || [],
  );
  const byId = new Map(failed.map((test) => [hashes.test(test), test]));
  const items = if_quiet.not_run.flatMap((id) => byId.get(id) ?? []).map((test) => code(testName(test)));
  const named: Evidence[] = items.length > 0 ? [{ title: 'Did not run', origin: 'repository', items }] : [];
  return saying(run, { title: if_quiet.title, summary: if_quiet.summary, evidence: [...named, ...evidence] });
}

/** The runs that a comment shows for one series, with what has been learnt since they were written. */
export async function runsOf(
  parts: Parts,
  { reports, counted, earlier = [], isQuiet }: SeriesState,
): Promise<ReportedRun[]> {
  const [runs, [last], before] = await Promise.all([
    loadAll(parts, reports),
    loadAll(parts, counted ? [counted] : []),
    loadAll(parts, isQuiet ? earlier : []),
  ]);
  return runs.map((run) =>
    isQuiet ? settled(parts, run, before) : withTally(run, last?.report.report.tally),
  );
}
