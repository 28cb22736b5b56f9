import type { TestResultEvent } from '../../schemas/events.ts';
import { Range } from '../analysis/bisect/range.ts';
import { forkPointOf } from '../fix/fork-point.ts';
import type { Hub } from '../kit/agent.ts';
import type { Change } from '../triage/change.ts';

const MOST_COMMITS = 1000;

/** A maintainer has allowed one commit of a fork, and none before it. So its whole change is a single step. */
async function asOneStep(good: string, hub: Hub): Promise<Range> {
  const { commits } = await hub.call('git_parents', { after: good, limit: 1 });
  return new Range(
    good,
    commits.map(({ commit }) => ({ commit, parents: [good] })),
  );
}

/** With nothing known to be good, it is as far back as triage looked. */
async function startOf(
  { refs }: TestResultEvent,
  { after, commits }: Change,
  hub: Hub,
): Promise<string | undefined> {
  const line = after ? { base: after } : { base: refs.commit ?? '', limit: commits.length + 1 };
  return (await hub.call('git_merge_base', line)).commits.at(-1);
}

/** The commits to search, from the newest revision that the build shares with what came before its change. */
export async function rangeOf(event: TestResultEvent, change: Change, hub: Hub): Promise<Range | undefined> {
  // What an earlier commit of a pull request broke is still its doing.
  const forkPoint = await forkPointOf(event, hub);
  if (event.from_fork) return forkPoint ? asOneStep(forkPoint, hub) : undefined;

  const good = forkPoint ?? (await startOf(event, change, hub));
  if (!good) return undefined;
  const { commits } = await hub.call('git_parents', { after: good, limit: MOST_COMMITS });
  return commits.length < MOST_COMMITS ? new Range(good, commits) : undefined;
}
