import { LRUCache } from 'lru-cache';
import { branchIn, fileAt, gitLines, gitText, MAINLINES } from '../git.ts';

const FILES_KEPT = 100;

/** What a file was before the change. A new one has no text. */
export interface Before {
  text?: string;
  /** git passes over it, so it is in no change. */
  isIgnored?: boolean;
}

/** Where the branch left a mainline, as a pull request would see it. On a mainline, it is the last commit that was pushed. */
export async function baseCommitIn(root: string): Promise<string | undefined> {
  const isMainline = MAINLINES.includes((await branchIn(root)) ?? '');
  const mainlines = await gitLines(
    root,
    'for-each-ref',
    '--format=%(objectname)',
    ...['HEAD', ...MAINLINES].map((name) => `refs/remotes/*/${name}`),
    ...(isMainline ? [] : MAINLINES.map((name) => `refs/heads/${name}`)),
  );
  if (mainlines.length === 0) return gitText(root, 'rev-parse', '--verify', '--quiet', 'HEAD');
  const [fork, merged] = await Promise.all(
    ['HEAD', 'MERGE_HEAD'].map((tip) => gitText(root, 'merge-base', tip, ...mainlines)),
  );
  // What a merge under way brings in from the mainline is not the user's change.
  if (fork && merged) return (await gitLines(root, 'merge-base', '--independent', merged, fork))[0];
  return fork ?? gitText(root, 'rev-parse', '--verify', '--quiet', 'HEAD');
}

/** The commit that a repository's buffers are compared with. It remembers, so that typing starts no program. */
export class Base {
  #renames: Promise<string[]> | undefined;
  readonly #files = new LRUCache<string, Promise<Before>>({
    max: FILES_KEPT,
    memoMethod: (path) => this.#read(path),
  });

  constructor(
    private readonly root: string,
    readonly commit: string | undefined,
  ) {}

  of(path: string): Promise<Before> {
    return this.#files.memo(path);
  }

  async #read(path: string): Promise<Before> {
    const { root, commit } = this;
    const text = commit && (await fileAt(root, commit, path));
    if (text !== undefined) return { text };
    const [ignored, oldPath] = await Promise.all([
      gitText(root, 'check-ignore', '--', `./${path}`),
      commit && this.#oldPathOf(path, commit),
    ]);
    return commit && oldPath ? { text: await fileAt(root, commit, oldPath) } : { isIgnored: !!ignored };
  }

  async #oldPathOf(path: string, commit: string): Promise<string | undefined> {
    const options = ['--cached', '--find-renames', '--diff-filter=R', '--name-status', '-z'];
    this.#renames ??= gitText(this.root, 'diff-index', ...options, commit).then((text = '') =>
      text.split('\0'),
    );
    // Each has three fields: its likeness, the old path and the new.
    const fields = await this.#renames;
    return fields.find((_, index) => index % 3 === 1 && fields[index + 1] === path);
  }
}
