import { Annotation, END, START, StateGraph } from '@langchain/langgraph';
import type { ReviewCodeEvent } from '../../schemas/events.ts';
import type { Report } from '../../schemas/report.ts';
import type { Rules } from '../analysis/review/index.ts';
import type { Hub } from '../kit/agent.ts';
import { checkChange } from './check.ts';
import { askForRemarks } from './remarks.ts';
import { reportOn, withRemarks } from './report.ts';
import { readTeamRules, ruleProblems } from './team-rules.ts';

const State = Annotation.Root({
  hub: Annotation<Hub>,
  event: Annotation<ReviewCodeEvent>,
  team: Annotation<Rules>,
  report: Annotation<Report>,
});
type State = typeof State.State;

async function readRules({ event, hub }: State) {
  return { team: await readTeamRules(event, hub) };
}

async function check({ event, team, hub }: State) {
  const outcome = await checkChange(event, team, hub);
  const remarks = await askForRemarks(outcome.excerpt, outcome.review.findings, hub);
  return {
    report: withRemarks(reportOn(event, outcome, await ruleProblems(outcome.review, hub)), remarks, event),
  };
}

const graph = new StateGraph(State)
  .addSequence({ readRules, check })
  .addEdge(START, 'readRules')
  .addEdge('check', END)
  .compile();

export async function reviewChange(event: ReviewCodeEvent, hub: Hub): Promise<Report> {
  return (await graph.invoke({ event, hub })).report;
}
