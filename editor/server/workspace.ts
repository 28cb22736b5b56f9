import { EventEmitter } from 'node:events';
import { existsSync, realpathSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { gitText } from './git.ts';
import { fileOf, pathWithin } from './paths.ts';
import { Tree } from './tree.ts';

/** Where a document lies. */
export interface Place {
  /** The folder of its repository. */
  root: string;
  /** From there, with forward slashes. */
  path: string;
}

const nearestFolder = (folder: string): string =>
  existsSync(folder) || dirname(folder) === folder ? folder : nearestFolder(dirname(folder));

/** The repository that holds a folder, and the folder's path in it, which is empty or ends in a slash. */
async function repositoryOf(folder: string) {
  const printed = await gitText(
    folder,
    'rev-parse',
    '--show-toplevel',
    '--absolute-git-dir',
    '--show-prefix',
  );
  const [top, gitDir, prefix = ''] = printed?.split('\n') ?? [];
  if (!top || !gitDir) return undefined;
  // git resolves links, but a client knows its files by the path that it opened.
  const opened = resolve(folder, prefix.replace(/[^/]+/g, '..'));
  return { root: realpathSync(opened) === realpathSync(top) ? opened : resolve(top), gitDir, prefix };
}

/** The trees in which the client's folders and open documents lie. */
export class Workspace extends EventEmitter<{ tree: [Tree] }> {
  /** The hub's name for each root that it knows. */
  readonly projects = new Map<string, string>();
  readonly #trees = new Map<string, Tree>();
  /** The root of each folder, and the place of each document by its URI. */
  readonly #folders = new Map<string, string>();
  readonly #places = new Map<string, Place | undefined>();
  #last: Promise<unknown> = Promise.resolve();

  get trees(): Tree[] {
    return [...this.#trees.values()];
  }

  /** The root of the client's first folder, to which a buffer that has no file yet belongs. */
  get firstRoot(): string | undefined {
    return this.#folders.values().next().value;
  }

  changeFolders(added: string[], removed: string[] = []): Promise<void> {
    return this.#inTurn(async () => {
      for (const folder of removed.flatMap((uri) => fileOf(uri) ?? [])) this.#folders.delete(resolve(folder));
      for (const folder of added.flatMap((uri) => fileOf(uri) ?? []).map((each) => resolve(each))) {
        const { root = folder, gitDir } = (await repositoryOf(folder)) ?? {};
        this.#folders.set(folder, this.#open(root, gitDir));
      }
      for (const uri of this.#places.keys()) this.#places.set(uri, await this.#find(uri));
      this.#closeUnused();
    });
  }

  /** Of an open document. Gives nothing for one that is no file. */
  placeOf(uri: string): Promise<Place | undefined> {
    return this.#inTurn(async () => {
      if (!this.#places.has(uri)) this.#places.set(uri, await this.#find(uri));
      return this.#places.get(uri);
    });
  }

  /** The URIs of the open documents in a tree, with their paths. */
  documentsIn(root: string): { uri: string; path: string }[] {
    return [...this.#places].flatMap(([uri, place]) =>
      place?.root === root ? { uri, path: place.path } : [],
    );
  }

  forget(uri: string): Promise<void> {
    return this.#inTurn(async () => {
      this.#places.delete(uri);
      this.#closeUnused();
    });
  }

  async #find(uri: string): Promise<Place | undefined> {
    const file = fileOf(uri);
    if (!file || /[/\\]\.git[/\\]/.test(file)) return undefined;
    const folder = nearestFolder(dirname(file));
    const repository = await repositoryOf(folder);
    if (repository) {
      const { root, gitDir, prefix } = repository;
      return { root: this.#open(root, gitDir), path: prefix + pathWithin(folder, file) };
    }
    const [root = dirname(file)] = [...this.#folders.keys()]
      .filter((each) => pathWithin(each, file))
      .sort((a, b) => b.length - a.length);
    return { root: this.#open(root, undefined), path: pathWithin(root, file) ?? '' };
  }

  #open(root: string, gitDir: string | undefined): string {
    const known = this.#trees.get(root);
    if (known && known.gitDir === gitDir) return root;
    known?.close();
    const tree = new Tree(root, gitDir);
    this.#trees.set(root, tree);
    this.emit('tree', tree);
    return root;
  }

  #closeUnused(): void {
    const used = new Set([
      ...this.#folders.values(),
      ...[...this.#places.values()].map((place) => place?.root),
    ]);
    for (const tree of this.trees.filter(({ root }) => !used.has(root))) {
      this.#trees.delete(tree.root);
      tree.close();
    }
  }

  /** So that no tree is closed while a document is on its way to it. */
  #inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = this.#last.then(work);
    this.#last = result.catch(() => {});
    return result;
  }
}
