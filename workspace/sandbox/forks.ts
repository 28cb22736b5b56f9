import { Forbidden } from '../../schemas/errors.ts';
import type { Event } from '../../schemas/events.ts';
import { shortCommit } from '../../text/wording.ts';
import type { Repository } from '../git/repository.ts';
import { forkPointOf } from '../git/tools/merge-base.ts';

/** A maintainer allows one commit of a fork. Besides that one, only what its target already has may be run. */
export async function refuseUnallowed(repository: Repository, event: Event, rev: string | undefined) {
  if (!event.from_fork) return;
  const commit = await repository.resolve(rev);
  if (commit === (await repository.resolve())) return;
  const { base_commit, target_branch = 'HEAD' } = event.refs.pull_request ?? {};
  if ((await forkPointOf(repository, commit, base_commit ?? target_branch)) !== commit)
    throw new Forbidden(
      `${shortCommit(commit)} is neither the fork's allowed commit nor one of its target's`,
    );
}
