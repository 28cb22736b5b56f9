import { LRUCache } from 'lru-cache';
import type { RepositorySettings } from '../../schemas/config/repository.ts';
import { NotFound, Refused, Unavailable } from '../../schemas/errors.ts';
import { LARGEST_FILE } from '../../schemas/tools/repository.ts';
import { decodeLossy, markedEncoding } from '../../text/decode.ts';
import { oneLine, shortCommit } from '../../text/wording.ts';
import type { Git } from './git.ts';
import type { Objects } from './objects.ts';
import type { PathPolicy } from './paths.ts';

const LARGEST_SOURCE = 2 ** 19;
const SPACE = 32;
/** In the mode of a tree's entry. */
const KINDS = { mask: 0o170000, folder: 0o040000, submodule: 0o160000 };

/** A name, then steps to ancestors. The rest of git's revision language could reach past the path policy. */
const REVISION = /^(?![-/])(?!.*(\.\.|@\{))[^\p{Cc} ~^:?*[\\]+([~^]\d{0,9})*$/u;

/** Where a repository's objects are: a mirror, or a folder on this machine. */
export interface Store {
  git: Git;
  objects: Objects;
  commitOf(revision: string): Promise<string | undefined>;
}

interface View extends Pick<RepositorySettings, 'encoding'> {
  policy: PathPolicy;
  defaultRevision: string;
  signal?: AbortSignal;
}

interface FileEntry {
  path: string;
  id: string;
}

/** By tree id, which stands for the contents in any repository. Its size counts files. */
const listings = new LRUCache<string, FileEntry[]>({
  maxSize: 50_000,
  sizeCalculation: ({ length }) => length + 1,
});

export const isUtf16 = (content: Buffer): boolean => markedEncoding(content)?.startsWith('utf-16') ?? false;

/** A repository as one tool call sees it. */
export class Repository {
  readonly git: Git;
  readonly objects: Objects;
  readonly policy: PathPolicy;
  readonly signal: AbortSignal | undefined;

  constructor(
    private readonly store: Store,
    private readonly view: View,
  ) {
    this.git = store.git;
    this.objects = store.objects;
    this.policy = view.policy;
    this.signal = view.signal;
  }

  /** The commit's full id. */
  async resolve(revision = this.view.defaultRevision): Promise<string> {
    const commit = REVISION.test(revision) ? await this.store.commitOf(revision) : undefined;
    if (!commit) throw new NotFound(`the repository has no commit, branch or tag "${oneLine(revision)}"`);
    return commit;
  }

  /** The text of a file that agents may see. */
  async text(commit: string, path: string): Promise<string> {
    const file = this.policy.file(path);
    const object = await this.objects.find(`${commit}:${file}`);
    if (!object) throw new NotFound(`there is no file ${file} at ${shortCommit(commit)}`);
    if (object.type !== 'blob') throw new Refused(`${file || 'the root'} is a folder`);
    if (object.size > LARGEST_FILE) throw new Refused(`${file} is larger than 5 MB`);
    const text = this.textIn(await this.objects.read(object));
    if (text === undefined) throw new Refused(`${file} is a binary file`);
    return text;
  }

  /** The files under a folder that agents may see. */
  async files(commit: string, folder = ''): Promise<FileEntry[]> {
    const tree = await this.objects.find(`${commit}:${folder}`);
    if (tree?.type !== 'tree') return [];
    const key = `${tree.id} ${folder}`;
    const listing = listings.get(key) ?? (await this.#list(tree.id, folder));
    listings.set(key, listing);
    return listing.filter(({ path }) => this.policy.allows(path));
  }

  /** An entry of a tree is its mode, a space, its name, a zero byte and its id. */
  async #list(tree: string, folder: string): Promise<FileEntry[]> {
    this.signal?.throwIfAborted();
    const bytes = await this.objects.read({ id: tree });
    const entries: (FileEntry[] | Promise<FileEntry[]>)[] = [];
    for (let at = 0; at < bytes.length; ) {
      const [space, zero] = [bytes.indexOf(SPACE, at), bytes.indexOf(0, at)];
      if (space < 0 || zero < space) throw new Unavailable(`git cannot read the tree ${tree}`);
      const kind = Number.parseInt(bytes.toString('latin1', at, space), 8) & KINDS.mask;
      const path = (folder && `${folder}/`) + bytes.toString('utf8', space + 1, zero);
      at = zero + 1 + tree.length / 2;
      const id = bytes.toString('hex', zero + 1, at);
      if (kind === KINDS.folder) entries.push(this.#list(id, path));
      else if (kind !== KINDS.submodule) entries.push([{ path, id }]);
    }
    return (await Promise.all(entries)).flat();
  }

  /** The text of a file that is allowed, by its id or `commit:path`, unless it is binary or looks generated. */
  async source(name: string): Promise<string | undefined> {
    const object = await this.objects.find(name);
    if (object?.type !== 'blob' || object.size > LARGEST_SOURCE) return undefined;
    return this.textIn(await this.objects.read(object));
  }

  /** A file's text, unless it is binary. That is git's own test, but of characters, so that UTF-16 passes. */
  textIn(content: Buffer): string | undefined {
    return this.decode(content.subarray(0, 8000)).includes('\0') ? undefined : this.decode(content);
  }

  decode(content: Uint8Array): string {
    return decodeLossy(content, this.view.encoding);
  }

  async encode(text: string): Promise<Buffer> {
    const { encoding } = new TextDecoder(this.view.encoding);
    if (encoding === 'utf-8') return Buffer.from(text);
    const { default: iconv } = await import('iconv-lite');
    if (!iconv.encodingExists(encoding)) throw new Refused(`text cannot be written in ${encoding}`);
    return iconv.encode(text, encoding);
  }
}
