import { parsePatch, type StructuredPatch } from 'diff';
import { messageOf, Refused } from '../../schemas/errors.ts';
import type { AddedLine } from '../analysis/review/index.ts';

export interface ChangedFile {
  path: string;
  added: AddedLine[];
  isNew: boolean;
  patch: StructuredPatch;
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
