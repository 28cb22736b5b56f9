import { Annotation, END, START, StateGraph } from '@langchain/langgraph';
import type { TestResultEvent } from '../../schemas/events.ts';
import type { ReportInput } from '../../schemas/report.ts';
import type { Hub } from '../kit/agent.ts';
import type { Attempt, Failure, Idea, Revert } from './attempt.ts';
import { type Proposal, propose } from './propose.ts';
import { reportOn, reportUnreproduced } from './report.ts';
import { patchUndoing, revertsOf } from './reverts.ts';
import { askForRewrite, patchWriting } from './rewrite.ts';
import { understand as reproduce, type Unreproduced } from './understand.ts';
import { verify as judge } from './verify.ts';

const MOST_ATTEMPTS = 3;
/** Enough for every attempt, and for every revert that turns out not to apply. */
const MOST_STEPS = 50;

const State = Annotation.Root({
  event: Annotation<TestResultEvent>,
  hub: Annotation<Hub>,
  unreproduced: Annotation<Unreproduced>,
  failure: Annotation<Failure>,
  /** Those not yet tried. */
  reverts: Annotation<Revert[]>,
  asksModel: Annotation<boolean>,
  idea: Annotation<Idea>,
  patch: Annotation<string>,
  attempts: Annotation<Attempt[]>,
  isRepeating: Annotation<boolean>,
  isSpent: Annotation<boolean>,
  proposal: Annotation<Proposal>,
});
type State = typeof State.State;

async function understand({ event, hub }: State) {
  const found = await reproduce(event, hub);
  return 'failure' in found ? { ...found, reverts: revertsOf(found.failure) } : found;
}

/** A model goes first, but the last attempt is kept for a revert, which can at least prove the culprit. */
async function plan({ failure, attempts, reverts: [revert, ...reverts], asksModel, hub }: State) {
  const isModelsTurn = asksModel && (attempts.length < MOST_ATTEMPTS - 1 || !revert);
  const rewrite = isModelsTurn ? await askForRewrite(failure, attempts, hub) : undefined;
  if (rewrite) return { idea: rewrite };
  return revert ? { idea: revert, reverts, asksModel: asksModel && !isModelsTurn } : { isSpent: true };
}

async function edit({ idea, failure, attempts, hub }: State) {
  const isTried = (patch: string | undefined) => attempts.some((attempt) => attempt.patch === patch);
  if ('suspect' in idea) {
    const patch = await patchUndoing(idea, failure, hub);
    return { patch: patch && !isTried(patch) ? patch : '' };
  }
  const written = await patchWriting(idea, failure.commit, hub);
  return 'refused' in written
    ? { patch: '', asksModel: false }
    : { ...written, isRepeating: isTried(written.patch) };
}

async function verify({ idea, patch, failure, attempts, hub }: State) {
  return { attempts: [...attempts, await judge(idea, patch, failure, hub)] };
}

/** The failed attempt stays in the state, with its output, for the next plan to learn from. Chance needs no fix. */
const correct = ({ attempts }: State) => ({
  isSpent: attempts.length >= MOST_ATTEMPTS || attempts.at(-1)?.result === 'flaky',
});

const verifiedOf = ({ attempts }: State) => attempts.find(({ result }) => result === 'verified');

async function offer(state: State) {
  const verified = verifiedOf(state);
  return verified ? { proposal: await propose(state.event, state.failure, verified, state.hub) } : {};
}

const graph = new StateGraph(State)
  .addNode({ understand, plan, edit, verify, correct, offer })
  .addEdge(START, 'understand')
  .addConditionalEdges('understand', ({ failure }) => (failure ? 'plan' : END))
  .addConditionalEdges('plan', ({ isSpent }) => (isSpent ? END : 'edit'))
  .addConditionalEdges('edit', ({ patch, isRepeating }) => {
    if (isRepeating) return END;
    return patch ? 'verify' : 'plan';
  })
  .addConditionalEdges('verify', (state) => (verifiedOf(state) ? 'offer' : 'correct'))
  .addConditionalEdges('correct', ({ isSpent }) => (isSpent ? END : 'plan'))
  .addEdge('offer', END)
  .compile();

export async function fix(event: TestResultEvent, hub: Hub): Promise<ReportInput> {
  const start = { event, hub, attempts: [], asksModel: hub.has('model') };
  const state = await graph.invoke(start, { recursionLimit: MOST_STEPS });
  return state.failure ? reportOn(state) : reportUnreproduced(state.unreproduced);
}
