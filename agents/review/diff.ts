import { parsePatch, type StructuredPatch } from 'diff';
import { messageOf, Refused } from '../../schemas/errors.ts';
import type { ReviewCodeEvent } from '../../schemas/events.ts';
import type { ToolResult } from '../../schemas/tools/index.ts';
import type { AddedLine } from '../analysis/review/index.ts';
import type { Hub } from '../kit/agent.ts';

export interface ChangedFile {
  path: string;
  added: AddedLine[];
  isNew: boolean;
  patch: StructuredPatch;
}

export interface Page {
  files: ChangedFile[];
  omitted: ToolResult<'git_diff'>['omitted'];
}

function addedLines({ hunks }: StructuredPatch): AddedLine[] {
  const added: AddedLine[] = [];
  for (const { newStart, lines } of hunks) {
    let line = newStart;
    for (const text of lines) {
      if (text.startsWith('+')) added.push({ line, text: text.slice(1).replace(/^\ufeff|\r$/g, '') });
      if (!text.startsWith('-') && !text.startsWith('\\')) line++;
    }
  }
  return added;
}

function patchesIn(diff: string): StructuredPatch[] {
  try {
    return parsePatch(diff.replace(/^\ufeff/, ''));
  } catch (error) {
    throw new Refused(`the diff is not a valid unified diff (${messageOf(error).slice(0, 100)})`);
  }
}

/** The files that a unified diff leaves in place. */
export function filesIn(diff: string): ChangedFile[] {
  const patches = patchesIn(diff).filter(({ newFileName }) => newFileName !== undefined);
  if (patches.length === 0 && diff.trim() !== '')
    throw new Refused('the diff is not a unified diff: it names no file');
  return patches
    .filter(({ newFileName, isDelete }) => newFileName !== '/dev/null' && !isDelete)
    .map((patch) => ({
      path: (patch.newFileName ?? '').replace(/^b\//, ''),
      added: addedLines(patch),
      isNew: patch.oldFileName === '/dev/null' || patch.isCreate === true,
      patch,
    }));
}

/** The change, a page at a time, so that only one page is ever in memory. */
export async function* pagesOf({ diff, refs }: ReviewCodeEvent, hub: Hub): AsyncGenerator<Page> {
  if (diff !== undefined) return yield { files: filesIn(diff), omitted: [] };
  if (!hub.has('git_diff')) throw new Refused('no repository is set up');

  const base =
    refs.pull_request && (refs.pull_request.base_commit ?? refs.pull_request.target_branch ?? 'HEAD');
  for (let page: number | undefined = 0; page !== undefined; ) {
    const answer: ToolResult<'git_diff'> = await hub.call('git_diff', { base, context: 0, page });
    const decoded = new Map(filesIn(answer.utf16_diff ?? '').map((file) => [file.path, file]));
    const files = filesIn(answer.diff).map((file) => decoded.get(file.path) ?? file);
    yield { files, omitted: answer.omitted };
    page = answer.next_page;
  }
}
