import type { IncidentEvent } from '../../schemas/events.ts';
import type { Report } from '../../schemas/report.ts';
import type { Hub } from '../kit/agent.ts';
import type { Analysis } from './analysis.ts';
import { asker } from './ask.ts';
import { combine } from './combine.ts';
import { analyse } from './graph.ts';
import { withHypothesis } from './hypothesis.ts';
import { readNotification } from './observe.ts';
import { reportOn } from './report.ts';
import { workingsOf } from './workings.ts';

/** One takes some 10 to 45 calls, and a run may make 500. */
const MOST_ANALYSED = 10;

/** Analyses each incident of a notification, one after the other so as to spare Prometheus. */
export async function analyseIncident(event: IncidentEvent, hub: Hub): Promise<Report> {
  const ask = asker(hub);
  const { incidents, services, now } = await readNotification(event, ask);
  const analyses: Analysis[] = [];
  for (const incident of incidents.slice(0, MOST_ANALYSED))
    analyses.push(await analyse({ incident, services, now, ask }));

  const [only] = analyses;
  const report =
    only && incidents.length === 1 ? reportOn(only) : combine(analyses, incidents.slice(MOST_ANALYSED));
  const blamed = analyses.find(({ suspect }) => suspect);
  const answer = blamed ? await withHypothesis(report, blamed, hub) : report;
  return { ...answer, workings: { incidents: analyses.map(workingsOf) } };
}
