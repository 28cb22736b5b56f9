import { BadInput } from '../../schemas/errors.ts';
import type { ReviewCodeEvent } from '../../schemas/events.ts';
import type { Finding } from '../../schemas/report.ts';
import {
  idleRules,
  loadRules,
  NO_RULES,
  type Review,
  RULES_HOME,
  type Rules,
} from '../analysis/review/index.ts';
import type { Hub } from '../kit/agent.ts';
import { unlessRefused } from '../kit/optional.ts';

/** From the target branch, so that a pull request cannot switch off what it breaks. */
export async function readTeamRules({ refs }: ReviewCodeEvent, hub: Hub): Promise<Rules> {
  if (!hub.has('list_dir')) return NO_RULES;
  const rev =
    refs.pull_request && (refs.pull_request.target_branch ?? refs.pull_request.base_commit ?? 'HEAD');
  // A review that was recorded without `git_changes` replays only if it asks what it asked then.
  const where = hub.has('git_changes') ? { path: RULES_HOME } : { path: `${RULES_HOME}/rules`, limit: 50 };
  const listing = await unlessRefused(
    hub.call('list_dir', { ...where, rev, recursive: true, globs: ['**/*.{yml,yaml}'] }),
  );
  return loadRules(listing?.paths ?? [], async (path) => {
    const file = await unlessRefused(hub.call('read_file', { path, rev }));
    if (!file || file.outline) throw new BadInput('the file could not be read in full');
    if (file.warning) throw new BadInput('the file is not UTF-8 text, nor what `repo.encoding` names');
    return file.text;
  });
}

/** The rules that are broken, and those that match no file. */
export async function ruleProblems(review: Review, hub: Hub): Promise<Finding[]> {
  const matchesAFile = async (globs: string[]) =>
    (await unlessRefused(hub.call('list_dir', { recursive: true, globs, limit: 1 })))?.paths.length !== 0;
  return [...review.rules.problems, ...(hub.has('git_changes') ? await idleRules(review, matchesAFile) : [])];
}
