import type { ReviewCodeEvent } from '../../schemas/events.ts';
import type { Report } from '../../schemas/report.ts';
import type { Hub } from '../kit/agent.ts';
import { checkChange } from './check.ts';
import { askForRemarks } from './remarks.ts';
import { reportOn, withRemarks } from './report.ts';
import { readTeamRules, ruleProblems } from './team-rules.ts';

export async function reviewChange(event: ReviewCodeEvent, hub: Hub): Promise<Report> {
  const outcome = await checkChange(event, await readTeamRules(event, hub), hub);
  const remarks = await askForRemarks(outcome.excerpt, outcome.review.findings, hub);
  return withRemarks(reportOn(event, outcome, await ruleProblems(outcome.review, hub)), remarks, event);
}
