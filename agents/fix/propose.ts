import type { TestResultEvent } from '../../schemas/events.ts';
import type { ToolResult } from '../../schemas/tools/index.ts';
import { oneLine, shortCommit } from '../../text/wording.ts';
import type { Hub } from '../kit/agent.ts';
import { orRefusal, type Refusal } from '../kit/refusal.ts';
import { tryCall } from '../kit/try-call.ts';
import type { Attempt, Failure } from './attempt.ts';

export type Proposal = ToolResult<'propose_change'> | Refusal;

/** The branch that was built. Build servers give it a prefix, or call it "PR-7". */
async function branchOf({ refs }: TestResultEvent, { commit, branches }: Failure, hub: Hub) {
  const named = refs.branch?.replace(/^(refs\/heads|(refs\/)?(remotes\/)?origin)\//, '');
  const ahead =
    named && (await tryCall(hub, 'git_log', { rev: commit, after: `refs/heads/${named}`, limit: 1 }));
  if (ahead && ahead.commits.length === 0) return named;
  return branches.length === 1 ? branches[0] : undefined;
}

/** The run is suspended here until a person has decided. */
export async function propose(
  event: TestResultEvent,
  failure: Failure,
  { idea, patch }: Attempt,
  hub: Hub,
): Promise<Proposal> {
  if (event.from_fork) return { refused: 'the branch is in a fork' };
  const base = await branchOf(event, failure, hub);
  if (!base) return { refused: 'it is not known which branch the commit is on' };

  const proof = `What fails at \`${shortCommit(failure.commit)}\` in every run passes with this patch in every run.`;
  const words =
    'suspect' in idea
      ? {
          title: `Undo changes of ${shortCommit(idea.suspect.commit)}: ${oneLine(idea.suspect.subject, 100)}`,
          body: proof,
        }
      : {
          title: `Make the tests pass on ${oneLine(base, 100)}`,
          body: `${proof} A model wrote it, and says: ${idea.explanation}`,
        };
  return orRefusal(hub.call('propose_change', { rev: failure.commit, base, ...words, patch }));
}
