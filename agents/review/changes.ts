import { applyPatch } from 'diff';
import { Refused } from '../../schemas/errors.ts';
import type { ReviewCodeEvent } from '../../schemas/events.ts';
import type { ToolResult } from '../../schemas/tools/index.ts';
import { type Changed, changedOf, type Rules } from '../analysis/review/index.ts';
import type { Hub } from '../kit/agent.ts';
import { unlessRefused } from '../kit/optional.ts';
import { type ChangedFile, filesIn } from './diff.ts';

/** Each costs a call to the hub, of which a run has only so many. */
const MOST_FILES_READ = 100;

/** The file as the change leaves it. An editor's diff is not in the repository yet, and is applied here. */
async function textAfter({ path, added, patch }: ChangedFile, hub: Hub): Promise<string | undefined> {
  const file = await unlessRefused(hub.call('read_file', { path }));
  if (!file || file.outline) return undefined;
  const lines = file.text.replace(/^\ufeff/, '').split(/\r?\n/);
  const isApplied = added.every(({ line, text }) => lines[line - 1] === text);
  return isApplied ? file.text : applyPatch(file.text, patch) || undefined;
}

/** Completes the files of a diff with their whole text, where that is wanted and can be had. */
function completer(hub: Hub, isWanted: (path: string) => boolean) {
  let filesRead = 0;
  return async (changed: ChangedFile): Promise<Changed> => {
    const { path, added, isNew, patch } = changed;
    if (patch.isBinary) return { file: { path, added }, unread: 'binary' };
    if (isNew)
      return {
        file: {
          path,
          text: added.map(({ text }) => `${text}\n`).join(''),
          added: added.map(({ line }) => line),
        },
      };
    const mayRead = added.length > 0 && isWanted(path) && filesRead++ < MOST_FILES_READ;
    const text = mayRead ? await textAfter(changed, hub) : undefined;
    return {
      file: text === undefined ? { path, added } : { path, text, added: added.map(({ line }) => line) },
    };
  };
}

/** For a grant that lacks `git_changes`, as those of recorded reviews may. */
async function* fromGitDiff(base: string | undefined, { team }: Rules, hub: Hub): AsyncGenerator<Changed> {
  const complete = completer(hub, (path) => team.some((rule) => rule.appliesTo(path)));
  for (let page: number | undefined = 0; page !== undefined; ) {
    const answer: ToolResult<'git_diff'> = await hub.call('git_diff', { base, context: 0, page });
    // What the project hides from agents is neither counted nor named.
    for (const { path, reason } of answer.omitted)
      if (reason !== 'denied')
        yield { file: { path, added: [] }, unread: reason === 'secret' ? 'binary' : reason };
    const decoded = new Map(filesIn(answer.utf16_diff ?? '').map((file) => [file.path, file]));
    for (const file of filesIn(answer.diff)) yield complete(decoded.get(file.path) ?? file);
    page = answer.next_page;
  }
}

/** The changed files. They are fetched a page at a time, so that only one page is ever in memory. */
export async function* changesOf(
  { diff, refs }: ReviewCodeEvent,
  rules: Rules,
  hub: Hub,
): AsyncGenerator<Changed> {
  if (diff !== undefined) {
    const complete = completer(
      hub,
      (path) => hub.has('git_changes') || rules.team.some((rule) => rule.appliesTo(path)),
    );
    for (const file of filesIn(diff)) yield complete(file);
    return;
  }
  const base =
    refs.pull_request && (refs.pull_request.base_commit ?? refs.pull_request.target_branch ?? 'HEAD');
  if (!hub.has('git_changes')) {
    if (!hub.has('git_diff')) throw new Refused('no repository is set up');
    return yield* fromGitDiff(base, rules, hub);
  }
  for (let page: number | undefined = 0; page !== undefined; ) {
    const answer: ToolResult<'git_changes'> = await hub.call('git_changes', { base, page });
    yield* answer.files.map(changedOf);
    page = answer.next_page;
  }
}
