import { LRUCache } from 'lru-cache';
import type { ParsedArguments, ToolResult } from '../../../schemas/tools/index.ts';
import { type ChangedText, LARGEST_FILE, LARGEST_WHOLE } from '../../../schemas/tools/repository.ts';
import { onlyMasks, withoutLookalikes } from '../../../text/secrets/index.ts';
import { isSecretPath } from '../../../text/secrets/paths.ts';
import { type Patch, patchesOf } from '../history/patches.ts';
import type { Repository } from '../repository.ts';
import { type Added, addedBetween, addedIn, allOf } from './added-lines.ts';
import { startOf } from './diff.ts';
import { PLAIN_DIFF } from './log.ts';

const PAGE = { files: 200, bytes: 4 * 2 ** 20 };

/** Git's defaults, so that a user's settings cannot make a checkout's answer differ from a mirror's. */
const CONFIG = { 'diff.renameLimit': '1000', 'diff.indentHeuristic': 'true' };

interface Change {
  path: string;
  from: string;
  id: string;
  /** Missing if all of the file is new. */
  oldId?: string;
}

type Ends = [from: string, to: string];

/** Finding renames can take seconds, and every page needs the list. The size counts files. */
const listings = new LRUCache<string, Change[]>({
  maxSize: 200_000,
  sizeCalculation: ({ length }) => length + 1,
});

const isFile = (mode = '') => mode.includes('100');

/** Deleted files, links and submodules have no text, and are left out. */
async function listChanges({ git, signal }: Repository, ends: Ends): Promise<Change[]> {
  const args = ['diff-tree', '-r', '-z', '--find-renames', ...ends];
  const fields = (await git.text(args, { config: CONFIG, signal })).split('\0');
  const changes: Change[] = [];
  for (let at = 0; at < fields.length - 1; ) {
    const [oldMode, mode, oldId, id = '', status = ''] = fields[at++]?.split(' ') ?? [];
    const from = fields[at++] ?? '';
    const path = status.startsWith('R') ? (fields[at++] ?? '') : from;
    if (isFile(mode)) changes.push({ path, from, id, oldId: isFile(oldMode) ? oldId : undefined });
  }
  return changes;
}

/** By the ids before and after, which no odd name can confuse. */
async function patchesFor({ git, signal }: Repository, ends: Ends, changes: Change[]) {
  const patches = new Map<string, Patch>();
  const paths = new Set(changes.flatMap(({ from, path }) => [from, path]));
  if (paths.size === 0) return patches;
  const options = [...PLAIN_DIFF, '--unified=0', '--full-index', '--ignore-cr-at-eol'];
  const output = git.stream(['diff-tree', '-r', ...options, ...ends, '--', ...paths], {
    config: CONFIG,
    signal,
  });
  for await (const patch of patchesOf(output)) {
    const header = Buffer.concat(patch.lines.slice(0, 16)).toString('latin1');
    patches.set(/^index ([\da-f]+\.\.[\da-f]+)/m.exec(header)?.[1] ?? '', patch);
  }
  return patches;
}

async function textOf(repository: Repository, id: string): Promise<string | undefined> {
  return repository.textIn(await repository.objects.read({ id }));
}

/** The added lines in their places, with every other line empty. */
function inPlace({ ranges, texts }: Added): string {
  const lines: string[] = [];
  let next = 0;
  for (const [first, last] of ranges)
    for (let line = first; line <= last; line++) lines[line - 1] = texts[next++] ?? '';
  return lines.join('\n');
}

type Sized = Change & { size: number };

async function read(repository: Repository, change: Sized, patch: Patch | undefined): Promise<ChangedText> {
  const { path, id, oldId, size } = change;
  // A short secret could be guessed from its id.
  const named = isSecretPath(path) ? { path } : { path, id };
  const without = (content: ChangedText['content']) => ({ ...named, content, text: '', added: [] });
  if (id === oldId) return without('unchanged');
  if (patch && patch.bytes > LARGEST_FILE) return without('too_large');

  const byGit = patch && addedIn(repository, patch);
  const text = size <= LARGEST_FILE ? await textOf(repository, id) : undefined;
  const compare = async (after: string) => {
    const isReadable = oldId && ((await repository.objects.find(oldId))?.size ?? 0) <= LARGEST_FILE;
    if (oldId && !isReadable) return undefined;
    const before = oldId && (await textOf(repository, oldId));
    return before ? addedBetween(before, after) : allOf(after);
  };
  if (!byGit && text === undefined) return without(patch || size <= LARGEST_FILE ? 'binary' : 'too_large');
  // Git gives no lines of a file in UTF-16, nor of one that its attributes call binary.
  const added = byGit ?? (await compare(text ?? ''));
  if (!added) return without('too_large');
  if (added.ranges.length === 0) return without('unchanged');

  const isWhole = text !== undefined && size <= LARGEST_WHOLE;
  const shown = withoutLookalikes(isWhole ? text : inPlace(added));
  return isSecretPath(path)
    ? { ...named, content: 'masks', text: onlyMasks(shown), added: added.ranges }
    : { ...named, content: isWhole ? 'whole' : 'added_lines', text: shown, added: added.ranges };
}

/** One page of what lies between two trees or commits, which are given by their ids. */
export async function changesBetween(
  repository: Repository,
  ends: Ends,
  page: number,
): Promise<ToolResult<'git_changes'>> {
  const { policy, objects } = repository;
  const key = ends.join();
  const listed = listings.get(key) ?? (await listChanges(repository, ends));
  listings.set(key, listed);
  const changes = listed.filter(({ path }) => policy.isShownByProject(path));

  const candidates = await Promise.all(
    changes.slice(page, page + PAGE.files).map(async (change): Promise<Sized> => {
      // What comes out of hiding has never been reviewed.
      const wasHidden = change.from !== change.path && !policy.allows(change.from);
      const size = (await objects.find(change.id))?.size ?? 0;
      return { ...change, ...(wasHidden && { from: change.path, oldId: undefined }), size };
    }),
  );
  let bytes = 0;
  const chosen = candidates.filter(({ size }, index) => {
    // Most large files are binary or change little, and give no text.
    bytes += Math.min(size, PAGE.bytes / 2);
    return index === 0 || bytes <= PAGE.bytes;
  });

  const needsGit = ({ id, oldId, size }: Sized) =>
    id !== oldId && (oldId !== undefined || size > LARGEST_FILE);
  const patches = await patchesFor(repository, ends, chosen.filter(needsGit));
  const patchOf = ({ id, oldId = '0'.repeat(id.length) }: Change) => patches.get(`${oldId}..${id}`);
  const files = await Promise.all(chosen.map((change) => read(repository, change, patchOf(change))));
  const end = page + chosen.length;
  return { files, next_page: end < changes.length ? end : undefined };
}

export async function gitChanges(
  repository: Repository,
  { rev, base, page }: ParsedArguments<'git_changes'>,
): Promise<ToolResult<'git_changes'>> {
  const tip = await repository.resolve(rev);
  return changesBetween(repository, [await startOf(repository, tip, base), tip], page);
}
