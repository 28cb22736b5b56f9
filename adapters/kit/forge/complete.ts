import type { Event } from '../../../schemas/events.ts';
import type { PullRequest, Repository } from './forge.ts';
import { all, first, ifMissing, ifRefused } from './rest.ts';
import { referenceTo } from './translations.ts';

/** What build servers give as the branch when they know none. */
const NO_BRANCH = /^(HEAD|detached|[PM]R-\d+.*)$|(^|\/)(pull|pr|merge-requests)\/\d/;

/** A build of `main` must not land in a pull request that happens to contain its commit. */
function isBuiltFrom({ branch, fromFork }: PullRequest, built: string | undefined): boolean {
  if (!built || NO_BRANCH.test(built)) return true;
  return (
    !fromFork &&
    [built, built.replace(/^(refs\/heads|(refs\/)?(remotes\/)?origin)\//, '')].includes(branch ?? '')
  );
}

async function openPullRequestOf(repository: Repository, { type, refs }: Event) {
  const { commit, branch } = refs;
  if (type !== 'test_result' || !commit) return undefined;
  // GitHub answers 422 for a commit that it has never seen.
  const pulls = (await all(repository.pullRequestsWith(commit)).catch(ifRefused)) ?? [];
  const rank = (pull: PullRequest) => 2 * Number(pull.fromFork) + Number(!pull.headCommit.startsWith(commit));
  return pulls
    .filter((pull) => pull.isOpen && isBuiltFrom(pull, branch))
    .sort((a, b) => rank(a) - rank(b))[0];
}

export async function contains(repository: Repository, pull: PullRequest, commit: string | undefined) {
  if (!commit || pull.headCommit.startsWith(commit)) return true;
  const found = await first(repository.commits(pull.number), (id) => id.startsWith(commit)).catch(ifMissing);
  return found !== undefined;
}

/** Adds what the forge knows of an event's pull request. `head_commit` is set only if the two belong together. */
export async function completeWith(repository: Repository, event: Event): Promise<Event> {
  const { refs } = event;
  const named = refs.pull_request;
  const pull = named
    ? await repository.pullRequest(named.number).catch(ifMissing)
    : await openPullRequestOf(repository, event);
  if (!pull) {
    if (!named?.head_commit) return event;
    return { ...event, refs: { ...refs, pull_request: { ...named, head_commit: undefined } } };
  }

  const visibility = pull.visibility ?? (await repository.describe().catch(ifRefused))?.visibility;
  if (named && !(await contains(repository, pull, refs.commit))) {
    const from_fork = event.from_fork || pull.fromFork;
    return { ...event, visibility, from_fork, refs: { ...refs, pull_request: referenceTo(pull) } };
  }
  return {
    ...event,
    visibility,
    from_fork: pull.fromFork,
    url: event.url ?? (event.type === 'review_code' ? pull.url : undefined),
    refs: {
      ...refs,
      repository: refs.repository ?? pull.repository,
      commit: refs.commit ?? pull.headCommit,
      branch: refs.branch ?? pull.branch,
      pull_request: { ...referenceTo(pull), head_commit: pull.headCommit },
    },
  };
}
