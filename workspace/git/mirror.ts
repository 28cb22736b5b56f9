import { hash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, rename, rm } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { Refused, Unavailable } from '../../schemas/errors.ts';
import { damageIn, locksIn, whatAils } from './damage.ts';
import { Git } from './git.ts';
import { Objects } from './objects.ts';
import { NotServed, type Remote } from './remote.ts';

const REFS = [
  'heads/*',
  'tags/*',
  'pull/*/head',
  'pull/*/merge',
  'merge-requests/*/head',
  'pull-requests/*/from',
];
const FETCH = ['fetch', '--quiet', '--no-tags', '--no-write-fetch-head', '--no-recurse-submodules'];
/** A search for damage reads everything, so after one that found none, the next waits this many times as long. */
const REST_AFTER_SEARCH = 10;

/** They outlive a reload of the config, so that a folder never has two fetches at once. */
const mirrors = new Map<string, Mirror>();

class RemoteAway extends Unavailable {}

/** A bare copy of a remote. It is a cache: deleting its folder loses nothing. */
export class Mirror {
  readonly git: Git;
  readonly objects: Objects;
  /** When the last fetch that succeeded began, by `performance.now()`. */
  #fetchedAt = Number.NEGATIVE_INFINITY;
  #nextFetch: Promise<void> | undefined;
  #repairs = 0;
  #repair: Promise<void> | undefined;
  #soundUntil = 0;
  #lastInLine: Promise<unknown> = Promise.resolve();

  private constructor(dir: string) {
    this.git = new Git(dir);
    this.objects = new Objects(this.git);
  }

  static of({ url }: Remote, dataDir: string): Mirror {
    const name = basename(url, '.git').replace(/\W+/g, '-').slice(0, 60);
    const dir = join(dataDir, 'repositories', `${name}-${hash('sha256', url, 'hex').slice(0, 16)}.git`);
    const mirror = mirrors.get(dir) ?? new Mirror(dir);
    mirrors.set(dir, mirror);
    return mirror;
  }

  /** Fetches if the revision is missing, or is a name that may have moved since `freshAt`. */
  async commitOf(revision: string, remote: Remote, freshAt: number): Promise<string | undefined> {
    const name = revision.replace(/[~^].*/, '');
    const isId = /^[\da-f]{7,64}$/i.test(name);
    const isKnown =
      (isId || this.#fetchedAt >= freshAt) && this.#exists && (await this.objects.commitOf(name));
    if (isKnown) return name === revision ? isKnown : this.objects.commitOf(revision);

    await this.#fetch(remote);
    if (isId && name.length >= 40 && !(await this.objects.commitOf(name)))
      await this.#fetchLoose(name, remote);
    return this.objects.commitOf(revision);
  }

  /** Does some work on the mirror. If that fails because the mirror is damaged, it is repaired for one more try. */
  async healing<Result>(signal: AbortSignal, work: () => Promise<Result>): Promise<Result> {
    const repairs = this.#repairs;
    try {
      return await work();
    } catch (error) {
      if (error instanceof Refused || error instanceof RemoteAway || signal.aborted) throw error;
      this.#repair ??= this.#inTurn(() => this.#mend()).finally(() => {
        this.#repair = undefined;
      });
      await this.#repair;
      if (this.#repairs === repairs) throw error;
      return work();
    }
  }

  async whatAils(): Promise<string | undefined> {
    return existsSync(this.git.dir) ? whatAils(this.git) : undefined;
  }

  /** It has the turn, so no lock belongs to a fetch that is under way. */
  async #mend(): Promise<void> {
    const { dir } = this.git;
    if (!existsSync(dir)) return;
    const locks = await locksIn(this.git);
    for (const lock of locks) await rm(join(dir, lock), { force: true });
    if (locks.length > 0) this.#repairs++;
    else if (await this.#isDamaged()) {
      // Renamed first, so that nobody reads half of it.
      const discarded = `${dir}.damaged`;
      await rm(discarded, { recursive: true, force: true });
      await rename(dir, discarded);
      this.objects.reopen();
      this.#repairs++;
      await rm(discarded, { recursive: true, force: true });
    }
  }

  async #isDamaged(): Promise<boolean> {
    const startedAt = performance.now();
    if (startedAt < this.#soundUntil) return false;
    if (await damageIn(this.git)) return true;
    this.#soundUntil = startedAt + (performance.now() - startedAt) * REST_AFTER_SEARCH;
    return false;
  }

  get #exists(): boolean {
    return existsSync(join(this.git.dir, 'objects'));
  }

  #inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = this.#lastInLine.then(work);
    this.#lastInLine = result.catch(() => {});
    return result;
  }

  /** Callers share the next fetch to begin: one that is under way may have missed their push. */
  #fetch(remote: Remote): Promise<void> {
    this.#nextFetch ??= this.#inTurn(async () => {
      this.#nextFetch = undefined;
      const startedAt = performance.now();
      if (!this.#exists) {
        await mkdir(this.git.dir, { recursive: true, mode: 0o700 });
        await this.git.text(['init', '--quiet', '--bare', '--template=']);
        this.#fetchedAt = Number.NEGATIVE_INFINITY;
      }
      const isFirst = !Number.isFinite(this.#fetchedAt);
      // Left by a git that was killed, it fails nothing, but git would never again join the packs that each fetch adds.
      if (isFirst) await rm(join(this.git.dir, 'objects/maintenance.lock'), { force: true });
      const refspecs = REFS.map((refs) => `+refs/${refs}:refs/${refs}`);
      await remote.run(this.git, [...FETCH, '--prune'], refspecs).catch(async (error: unknown) => {
        // Git's words do not say which end is at fault, so the remote is asked without the mirror.
        if (!(error instanceof Unavailable) || (await remote.answers())) throw error;
        throw new RemoteAway(error.message);
      });
      this.objects.reopen();
      if (isFirst || !(await this.objects.commitOf('HEAD'))) await this.#learnDefaultBranch(remote);
      this.#fetchedAt = startedAt;
    });
    return this.#nextFetch;
  }

  /** A forge still serves a commit that a forced push has left on no branch. Other servers refuse. */
  async #fetchLoose(commit: string, remote: Remote): Promise<void> {
    await this.#inTurn(() => remote.run(this.git, FETCH, [commit])).catch((error: unknown) => {
      if (!(error instanceof NotServed)) throw error;
    });
  }

  async #learnDefaultBranch(remote: Remote): Promise<void> {
    const [, named] =
      /^ref: (\S+)\tHEAD$/m.exec(await remote.run(this.git, ['ls-remote', '--symref'], ['HEAD'])) ?? [];
    const branches = (await this.git.text(['for-each-ref', '--format=%(refname)', 'refs/heads'])).split('\n');
    // A bare repository's HEAD often names a branch that was never pushed.
    const branch = [named, 'refs/heads/main', 'refs/heads/master', branches[0]].find(
      (ref) => ref && branches.includes(ref),
    );
    if (branch) await this.git.text(['symbolic-ref', 'HEAD', branch]);
  }
}
