import { applyPatch } from 'diff';
import { BadInput } from '../../schemas/errors.ts';
import type { ReviewCodeEvent } from '../../schemas/events.ts';
import { loadRules, NO_RULES, RULES_HOME, type Rules } from '../analysis/review/index.ts';
import type { Hub } from '../kit/agent.ts';
import { unlessRefused } from '../kit/optional.ts';
import type { ChangedFile } from './diff.ts';

/** From the target branch, so that a pull request cannot switch off what it breaks. */
export async function readTeamRules({ refs }: ReviewCodeEvent, hub: Hub): Promise<Rules> {
  if (!hub.has('list_dir')) return NO_RULES;
  const rev =
    refs.pull_request && (refs.pull_request.target_branch ?? refs.pull_request.base_commit ?? 'HEAD');
  const listing = await unlessRefused(
    hub.call('list_dir', {
      path: `${RULES_HOME}/rules`,
      rev,
      recursive: true,
      globs: ['**/*.{yml,yaml}'],
      limit: 50,
    }),
  );
  return loadRules(listing?.paths ?? [], async (path) => {
    const file = await unlessRefused(hub.call('read_file', { path, rev }));
    if (!file || file.outline) throw new BadInput('the file could not be read in full');
    if (file.warning) throw new BadInput('the file is not UTF-8 text, nor what `repo.encoding` names');
    return file.text;
  });
}

/** The file as the change leaves it. An editor's diff is not in the repository yet, and is applied here. */
export async function textAfter(
  { path, added, isNew, patch }: ChangedFile,
  hub: Hub,
): Promise<string | undefined> {
  if (isNew) return added.map(({ text }) => text).join('\n');
  const file = await unlessRefused(hub.call('read_file', { path }));
  if (!file || file.outline) return undefined;
  const lines = file.text.replace(/^\ufeff/, '').split(/\r?\n/);
  const isApplied = added.every(({ line, text }) => lines[line - 1] === text);
  return isApplied ? file.text : applyPatch(file.text, patch) || undefined;
}
