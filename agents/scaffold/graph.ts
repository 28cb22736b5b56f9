import { Annotation, END, START, StateGraph } from '@langchain/langgraph';
import { isAskedFor } from '../../schemas/asked-for.ts';
import type { IssueCreatedEvent } from '../../schemas/events.ts';
import type { Report } from '../../schemas/report.ts';
import { LOCATE_NEEDS, type RankedFile, rankFiles } from '../analysis/locate/index.ts';
import type { Hub } from '../kit/agent.ts';
import { unlessRefused } from '../kit/optional.ts';
import { isAboutCode } from './about-code.ts';
import { suggestApproach } from './approach.ts';
import { draftFiles } from './draft.ts';
import { languageOf } from './languages/index.ts';
import { type Plan, reportOn, silenceOn } from './report.ts';
import { findSimilarChanges } from './similar.ts';
import { readTicket } from './ticket.ts';

const MOST_FILES = 5;
/** A file with less than this share of the best one's likelihood is not worth a look. */
const LEAST_SHARE = 0.1;

const State = Annotation.Root({
  hub: Annotation<Hub>,
  ticket: Annotation<Plan['ticket']>,
  isAskedFor: Annotation<boolean>,
  ranked: Annotation<RankedFile[] | undefined>,
  files: Annotation<Plan['files']>,
  similar: Annotation<Plan['similar']>,
  approach: Annotation<Plan['approach']>,
  draft: Annotation<Plan['draft']>,
  report: Annotation<Report>,
});
type State = typeof State.State;

async function locate({ ticket, hub }: State) {
  const canLocate = LOCATE_NEEDS.every((tool) => hub.has(tool));
  const ranked = canLocate ? await unlessRefused(rankFiles(hub, { text: ticket.text })) : undefined;
  const least = (ranked?.[0]?.score ?? 0) * LEAST_SHARE;
  const likely = ranked?.filter(({ score }) => score >= least).slice(0, MOST_FILES);
  return { ranked, files: likely?.map(({ path, reasons, score }) => ({ path, reasons: reasons(), score })) };
}

/** Whoever asks for a scaffold gets an answer. */
const isWanted = ({ isAskedFor, ticket, ranked }: State) => isAskedFor || isAboutCode(ticket, ranked);

async function prepare({ ticket, ranked = [], files = [], hub }: State) {
  const located = ranked.map(({ path }) => path);
  const paths = files.slice(0, 3).map(({ path }) => path);
  const anchor = paths.find(languageOf);
  const language = anchor && languageOf(anchor);
  const [similar, approach, draft] = await Promise.all([
    findSimilarChanges(ticket, paths, hub),
    suggestApproach(ticket, paths, hub),
    language && ticket.cases.length > 0 ? draftFiles({ hub, ticket, language, anchor, located }) : {},
  ]);
  return { similar, approach, draft };
}

const graph = new StateGraph(State)
  .addNode({ locate, pass: ({ ticket }: State) => ({ report: silenceOn(ticket) }) })
  .addSequence({ prepare, write: (state: State) => ({ report: reportOn(state) }) })
  .addEdge(START, 'locate')
  .addConditionalEdges('locate', (state) => (isWanted(state) ? 'prepare' : 'pass'), ['prepare', 'pass'])
  .addEdge('pass', END)
  .addEdge('write', END)
  .compile();

export async function scaffoldIssue(event: IssueCreatedEvent, hub: Hub): Promise<Report> {
  return (await graph.invoke({ ticket: readTicket(event.issue), isAskedFor: isAskedFor(event), hub })).report;
}
