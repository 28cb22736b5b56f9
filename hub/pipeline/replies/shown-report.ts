import type { TraceRecord } from '../../../schemas/records.ts';
import { Report } from '../../../schemas/report.ts';
import { type RunRecord, routesIn, runRecordOf } from '../../store/journal/run-record.ts';

/** The verdict on a proposed commit's build, in words for whoever asked for the change. */
function ciReport({ title, all_clear, provisional }: Report, proposal: number): Report {
  const build = `pull request ${proposal}`;
  const findings = [{ message: title, origin: 'repository' }];
  if (provisional) return Report.parse({ title: `CI has not finished with ${build}`, provisional, findings });
  return all_clear
    ? Report.parse({ title: `CI agreed: ${build} passed`, verdict: 'ci_agreed', all_clear, findings })
    : Report.parse({ title: `CI did not agree: ${build} failed`, verdict: 'ci_disagreed', findings });
}

/** A route's run with the report that its comments show now: its own, one that has revised that, or one that it relays. */
export function shownRun(records: TraceRecord[], routeId: string): RunRecord {
  const run = runRecordOf(records, routeId);
  const { relays, agent } = run.route;
  if (relays) {
    const { event, report: source } = runRecordOf(records, relays.route);
    if (!source) return run;
    const report = relays.proposal ? ciReport(source.report, relays.proposal) : source.report;
    return { ...run, event, report: { ...source, route: routeId, agent, report, destinations: relays.to } };
  }

  const reviser = routesIn(records).find(({ revises }) => revises === routeId);
  const revision = reviser && runRecordOf(records, reviser.id).report?.report;
  if (!run.report || !revision || revision.silent) return run;
  return { ...run, report: { ...run.report, report: { ...revision, status: run.report.report.status } } };
}
