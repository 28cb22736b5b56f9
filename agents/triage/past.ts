import type { TestResultEvent } from '../../schemas/events.ts';
import { targetBranchesOf } from '../../schemas/target-branch.ts';
import { MOST_BASE_COMMITS, type TestHistory } from '../../schemas/tools/test-history.ts';
import type { Hub } from '../kit/agent.ts';
import { tryCall } from '../kit/try-call.ts';

export const PAST_NEEDS = ['test_history', 'git_merge_base'] as const;

/** Where the change left its target. A build that merged the two has tested the target's newest code instead. */
export async function readBase({ refs, merge_commit }: TestResultEvent, hub: Hub): Promise<string[]> {
  if (!refs.commit || merge_commit) return [];
  for (const base of targetBranchesOf(refs)) {
    const found = await tryCall(hub, 'git_merge_base', { base, limit: MOST_BASE_COMMITS });
    if (found) return found.commits;
  }
  return [];
}

/** Nothing for a build of no project. */
export async function readPast(event: TestResultEvent, hub: Hub): Promise<TestHistory | undefined> {
  return tryCall(hub, 'test_history', { base: event.result === 'failed' ? await readBase(event, hub) : [] });
}
