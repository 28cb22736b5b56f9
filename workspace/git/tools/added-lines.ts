import { decodePatch, type Patch } from '../history/patches.ts';
import type { Repository } from '../repository.ts';
import { MOST_EDITS } from './utf16-diff.ts';

export interface Added {
  /** First and last lines, from 1. */
  ranges: [number, number][];
  /** One for each of those lines. */
  texts: string[];
}

const linesIn = (text: string): string[] => (text === '' ? [] : text.replace(/\r?\n$/, '').split(/\r?\n/));

export function allOf(text: string): Added {
  const texts = linesIn(text);
  return { ranges: texts.length > 0 ? [[1, texts.length]] : [], texts };
}

/** From a patch with no context. Gives nothing if git has called the file binary. */
export function addedIn(repository: Repository, patch: Patch): Added | undefined {
  const added: Added = { ranges: [], texts: [] };
  for (const line of decodePatch(repository, patch).split('\n')) {
    if (line.startsWith('Binary files ')) return undefined;
    const [, first, count = 1] = /^@@ \S+ \+(\d+)(?:,(\d+))?/.exec(line) ?? [];
    if (first && Number(count) > 0) added.ranges.push([Number(first), Number(first) + Number(count) - 1]);
    else if (added.ranges.length > 0 && line.startsWith('+')) added.texts.push(line.slice(1));
  }
  return added;
}

/** Gives nothing if the two differ too much to be compared quickly. */
export async function addedBetween(before: string, after: string): Promise<Added | undefined> {
  const { diffArrays } = await import('diff');
  const parts = diffArrays(linesIn(before), linesIn(after), { maxEditLength: MOST_EDITS });
  if (!parts) return undefined;
  const ranges: Added['ranges'] = [];
  let line = 1;
  for (const { added, removed, count } of parts) {
    if (added) ranges.push([line, line + count - 1]);
    if (!removed) line += count;
  }
  return { ranges, texts: parts.flatMap(({ added, value }) => (added ? value : [])) };
}
