import { LARGEST_FILE } from '../../../schemas/tools/repository.ts';
import { decodePatch, type Patch } from '../history/patches.ts';
import { isUtf16, type Repository } from '../repository.ts';

/** Comparing takes the square of this many changed lines. */
export const MOST_EDITS = 2000;
const BINARY = /^index ([\da-f]+)\.\.([\da-f]+).*\nBinary files .* differ\n/m;

async function contentOf({ objects }: Repository, id: string): Promise<Buffer | undefined> {
  if (/^0+$/.test(id)) return Buffer.alloc(0);
  const object = await objects.find(id);
  return object && object.size <= LARGEST_FILE ? objects.read(object) : undefined;
}

/** The patch of a file that git calls binary only because it is, or was, in UTF-16. Other patches give nothing. */
export async function utf16Diff(
  repository: Repository,
  patch: Patch,
  { from, path, context }: { from: string; path: string; context: number },
): Promise<string> {
  if (!patch.lines.at(-2)?.includes('Binary files ')) return '';
  const [, beforeId, afterId] = BINARY.exec(decodePatch(repository, patch)) ?? [];
  if (!beforeId || !afterId) return '';
  const after = await contentOf(repository, afterId);
  const newText = after?.length ? repository.textIn(after) : undefined;
  if (!after || newText === undefined) return '';
  const before = (await contentOf(repository, beforeId)) ?? Buffer.alloc(0);
  if (!isUtf16(before) && !isUtf16(after)) return '';

  const { formatPatch, structuredPatch } = await import('diff');
  const oldText = repository.textIn(before) ?? '';
  const oldName = /^0+$/.test(beforeId) ? '/dev/null' : `a/${from}`;
  const options = { context, maxEditLength: MOST_EDITS };
  const compared = structuredPatch(oldName, `b/${path}`, oldText, newText, undefined, undefined, options);
  return compared ? formatPatch(compared) : '';
}
