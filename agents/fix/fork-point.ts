import type { TestResultEvent } from '../../schemas/events.ts';
import type { Hub } from '../kit/agent.ts';
import { tryCall } from '../kit/try-call.ts';

/** Where the build's pull request left its target. */
export async function forkPointOf({ refs }: TestResultEvent, hub: Hub): Promise<string | undefined> {
  const base = refs.pull_request?.base_commit ?? refs.pull_request?.target_branch;
  return base ? (await tryCall(hub, 'git_merge_base', { base }))?.commits[0] : undefined;
}
