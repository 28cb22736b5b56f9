import { applyPatch } from 'diff';
import { messageOf } from '../../schemas/errors.ts';
import type { ReviewCodeEvent } from '../../schemas/events.ts';
import type { Finding } from '../../schemas/report.ts';
import { oneLine } from '../../text/wording.ts';
import type { Hub } from '../kit/agent.ts';
import { unlessRefused } from '../kit/optional.ts';
import type { ChangedFile } from './diff.ts';
import type { TeamRule } from './team-rule.ts';

const FOLDER = '.signalbox/rules';
const MOST_RULE_FILES = 50;

export interface TeamRules {
  rules: TeamRule[];
  /** One for each rule file that could not be used. */
  problems: Finding[];
}

const problem = (file: string, cause: string): Finding => ({
  severity: 'info',
  message: `These rules on the target branch were skipped: ${oneLine(cause)}`,
  file,
  rule: 'broken-rule',
  origin: 'repository',
});

/** From the target branch, so that a pull request cannot switch off what it breaks. */
export async function readTeamRules({ refs }: ReviewCodeEvent, hub: Hub): Promise<TeamRules> {
  const found: TeamRules = { rules: [], problems: [] };
  if (!hub.has('list_dir')) return found;
  const rev =
    refs.pull_request && (refs.pull_request.target_branch ?? refs.pull_request.base_commit ?? 'HEAD');
  const listing = await unlessRefused(
    hub.call('list_dir', {
      path: FOLDER,
      rev,
      recursive: true,
      globs: ['**/*.{yml,yaml}'],
      limit: MOST_RULE_FILES,
    }),
  );
  if (!listing?.paths.length) return found;
  if (listing.truncated) found.problems.push(problem(FOLDER, `all but the first ${MOST_RULE_FILES} files`));

  const { compileRules } = await import('./team-rule.ts');
  for (const path of listing.paths) {
    const file = await unlessRefused(hub.call('read_file', { path, rev }));
    try {
      if (!file || file.outline) throw new Error('the file could not be read in full');
      if (file.warning) throw new Error('the file is not UTF-8 text, nor what `repo.encoding` names');
      found.rules.push(...compileRules(file.text));
    } catch (error) {
      found.problems.push(problem(path, messageOf(error)));
    }
  }
  return found;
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
