import { NotFound, UsageError } from '../../schemas/errors.ts';
import type { ChangedText } from '../../schemas/tools/repository.ts';
import { Git } from '../../workspace/git/git.ts';
import { Objects } from '../../workspace/git/objects.ts';
import { PathPolicy } from '../../workspace/git/paths.ts';
import { Repository } from '../../workspace/git/repository.ts';
import { changesBetween } from '../../workspace/git/tools/changes.ts';
import { emptyTreeLike } from '../../workspace/git/tools/diff.ts';
import { forkPointOf } from '../../workspace/git/tools/merge-base.ts';
import { locate, type Place, snapshot } from './snapshot.ts';

export interface Request {
  repo: string;
  staged?: boolean;
  /** A revision, or a range of two. */
  base?: string;
  encoding?: string;
}

/** A change in a local repository, in the terms in which the hub sees a pull request. */
export interface LocalChange {
  repository: Repository;
  root?: string;
  /** The commit that a range would be merged into. */
  target?: string;
  /** The commit or tree that the change leads to. */
  tip: string;
  files: AsyncIterable<ChangedText>;
}

/** With the user's environment, so that a partial clone can fetch what it lacks. */
function open({ gitDir, objects: GIT_OBJECT_DIRECTORY }: Place, encoding: string | undefined): Repository {
  const own = {
    GIT_DIR: gitDir,
    GIT_OBJECT_DIRECTORY,
    GIT_WORK_TREE: undefined,
    GIT_DIFF_OPTS: undefined,
    GIT_LITERAL_PATHSPECS: '1',
  };
  const git = new Git(gitDir, { ...process.env, ...own, LC_ALL: 'C' });
  const objects = new Objects(git);
  return new Repository(
    { git, objects, commitOf: (revision) => objects.commitOf(revision) },
    { policy: new PathPolicy({}), defaultRevision: 'HEAD', encoding },
  );
}

async function* filesBetween(repository: Repository, from: string, to: string): AsyncGenerator<ChangedText> {
  for (let page: number | undefined = 0; page !== undefined; ) {
    const { files, next_page } = await changesBetween(repository, [from, to], page);
    yield* files;
    page = next_page;
  }
}

async function ofRange(place: Place, range: string, encoding?: string): Promise<LocalChange> {
  const repository = open(place, encoding);
  const commitOf = async (revision: string) => {
    const commit = /\p{Cc}/u.test(revision)
      ? undefined
      : await repository.objects.commitOf(revision || 'HEAD');
    if (!commit) throw new UsageError(`The repository has no commit, branch or tag "${revision || 'HEAD'}".`);
    return commit;
  };
  const [base = '', head = ''] = range.split(/\.{2,3}/);
  const [target, tip] = [await commitOf(base), await commitOf(head)];
  const fork = await forkPointOf(repository, tip, target).catch((error: unknown) => {
    if (!(error instanceof NotFound)) throw error;
    throw new UsageError(
      `${head || 'HEAD'} shares no history with ${base}. In a shallow clone, fetch more of it.`,
    );
  });
  return { repository, root: place.root, target, tip, files: filesBetween(repository, fork, tip) };
}

/** What a merge brings in from its other side is not the committer's change. */
async function* newToBoth(files: AsyncIterable<ChangedText>, others: AsyncIterable<ChangedText>) {
  const addedToOther = new Map<string, ChangedText['added']>();
  for await (const { path, added } of others) addedToOther.set(path, added);
  for await (const file of files) {
    const other = addedToOther.get(file.path);
    if (!other) continue;
    const overlaps = file.added.flatMap(([a, b]) =>
      other
        .map(([c, d]): [number, number] => [Math.max(a, c), Math.min(b, d)])
        .filter(([first, last]) => first <= last),
    );
    yield { ...file, added: overlaps };
  }
}

/** `scratch` is an empty folder, which must last until the files have been read. */
export async function openChange(
  { repo, staged, base, encoding }: Request,
  scratch: string,
): Promise<LocalChange> {
  const place = locate(repo);
  if (base !== undefined) return ofRange(place, base, encoding);
  const { root } = place;
  if (!root)
    throw new UsageError(`${repo} has no working tree. Name a range of commits, such as main..topic.`);

  const { tree, objects, tooLarge } = snapshot({ ...place, root }, staged ? 'index' : 'files', scratch);
  const repository = open({ ...place, objects }, encoding);
  const [head, merged] = await Promise.all(
    ['HEAD', 'MERGE_HEAD'].map((name) => repository.objects.commitOf(name)),
  );
  async function* files(): AsyncGenerator<ChangedText> {
    const own = filesBetween(repository, head ?? emptyTreeLike(tree), tree);
    yield* merged ? newToBoth(own, filesBetween(repository, merged, tree)) : own;
    for (const path of tooLarge) yield { path, content: 'too_large', text: '', added: [] };
  }
  return { repository, root, tip: tree, files: files() };
}
