import { hash } from 'node:crypto';
import type { ParsedArguments, ToolResult } from '../../../schemas/tools/index.ts';
import { LARGEST_FILE } from '../../../schemas/tools/repository.ts';
import { isSecretPath } from '../../../text/secrets/paths.ts';
import { decodePatch, patchesOf } from '../history/patches.ts';
import type { Repository } from '../repository.ts';
import { PLAIN_DIFF, pathspecs } from './log.ts';
import { forkPointOf } from './merge-base.ts';
import { utf16Diff } from './utf16-diff.ts';

const PAGE_BYTES = 256 * 2 ** 10;

/** The empty tree's id, in the repository that `id` is from. */
export const emptyTreeLike = (id: string): string =>
  hash(id.length === 40 ? 'sha1' : 'sha256', 'tree 0\0', 'hex');

/** Where `tip` left `base`, or else its parent. */
export async function startOf(repository: Repository, tip: string, base?: string): Promise<string> {
  if (!base) return (await repository.objects.commitOf(`${tip}^`)) ?? emptyTreeLike(tip);
  return forkPointOf(repository, tip, base);
}

/** A renamed file has its old name, then its new one. */
function parseChanges(listing: string): { status: string; names: string[] }[] {
  const fields = listing.split('\0');
  const changes = [];
  for (let at = 0; at < fields.length - 1; ) {
    const status = fields[at++]?.split(' ').at(-1) ?? '';
    const names = fields.slice(at, at + (status.startsWith('R') ? 2 : 1));
    changes.push({ status, names });
    at += names.length;
  }
  return changes;
}

/** Git lists the changes, prints a zero byte more, and goes on with their patches. This passes on only those. */
async function* afterListing(output: AsyncIterable<Buffer>, onListing: (listing: string) => void) {
  let listed: Buffer[] | undefined = [];
  for await (const chunk of output) {
    if (!listed) {
      yield chunk;
      continue;
    }
    const isSplit = listed.at(-1)?.at(-1) === 0 && chunk[0] === 0;
    const end = isSplit ? 0 : chunk.indexOf('\0\0') + 1;
    listed.push(isSplit || end > 0 ? chunk.subarray(0, end) : chunk);
    if (!isSplit && end === 0) continue;
    onListing(Buffer.concat(listed).toString());
    listed = undefined;
    yield chunk.subarray(end + 1);
  }
}

/** A page is named by the position of its first file, so that no page costs more than its own patches. */
export async function gitDiff(
  repository: Repository,
  { rev, base, paths, context, reverse, page }: ParsedArguments<'git_diff'>,
): Promise<ToolResult<'git_diff'>> {
  const { git, policy, signal } = repository;
  const tip = await repository.resolve(rev);
  const ends = [await startOf(repository, tip, base), tip];
  if (reverse) ends.reverse();
  const diffTree = (...options: string[]) => [
    'diff-tree',
    '-r',
    ...PLAIN_DIFF,
    ...options,
    ...ends,
    ...pathspecs(paths),
  ];

  const result: ToolResult<'git_diff'> = { diff: '', omitted: [] };
  const first = page > 0 ? parseChanges(await git.text(diffTree('-z'), { signal }))[page] : undefined;
  if (page > 0 && !first) return result;

  const skip = first ? [`--skip-to=${first.names.at(-1)}`] : [];
  let changes: ReturnType<typeof parseChanges> = [];
  const output = afterListing(
    git.stream(diffTree('-z', '--raw', `--unified=${context}`, ...skip), { signal }),
    (listing) => (changes = parseChanges(listing)),
  );
  let position = page;
  let bytes = 0;
  for await (const patch of patchesOf(output)) {
    const { status, names = [] } = changes[position - page] ?? {};
    const path = names.at(-1) ?? '';
    if (isSecretPath(path) && status !== 'D') result.omitted.push({ path, reason: 'secret' });
    else if (!names.every(policy.allows)) result.omitted.push({ path, reason: 'denied' });
    else if (patch.bytes > LARGEST_FILE) result.omitted.push({ path, reason: 'too_large' });
    else if (bytes > 0 && bytes + patch.bytes > PAGE_BYTES) return { ...result, next_page: position };
    else {
      result.diff += decodePatch(repository, patch);
      const decoded = await utf16Diff(repository, patch, { from: names[0] ?? path, path, context });
      if (decoded) result.utf16_diff = (result.utf16_diff ?? '') + decoded;
      bytes += patch.bytes + decoded.length;
    }
    position++;
  }
  return result;
}
