import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { endingOf, type Git, GitFailure, IDLE_MS, setBusy } from './git.ts';

const MOST_IDLE = 64;
/** Git never lets go of a commit that it has read. */
const MOST_COMMITS = 2000;

/** The longest unused first. */
const idle = new Set<DiffTree>();

/** A `git diff-tree --stdin` that stays for the next question, since starting git costs more than a usual diff. */
class DiffTree {
  readonly #child: ChildProcessWithoutNullStreams;
  readonly #output: AsyncIterator<Buffer>;
  readonly #ending: () => Promise<void>;
  /** Git repeats a line that names no commit, which shows where an answer ends. */
  readonly #end = Buffer.from(`end ${randomUUID()}\n`);
  #commits = 0;
  #timer: NodeJS.Timeout | undefined;

  constructor(
    readonly git: Git,
    readonly name: string,
    options: string[],
    config?: Record<string, string>,
  ) {
    const args = ['diff-tree', '--stdin', '-r', '--root', ...options];
    this.#child = git.start(args, { config, env: { GIT_FLUSH: '0' } });
    this.#output = this.#child.stdout[Symbol.asyncIterator]();
    this.#ending = endingOf(this.#child, args);
    this.#child.on('exit', () => idle.has(this) && this.close());
  }

  async *ask(commits: string[], signal?: AbortSignal): AsyncGenerator<Buffer> {
    this.#wake();
    this.#commits += commits.length;
    this.#child.stdin.write(`${commits.map((commit) => `${commit}\n`).join('')}${this.#end}`);
    const kill = () => this.#child.kill();
    signal?.addEventListener('abort', kill);
    let isWhole = false;
    try {
      for (let held: Buffer = Buffer.alloc(0); !isWhole; ) {
        const { done, value } = await this.#output.next();
        signal?.throwIfAborted();
        if (done) {
          await this.#ending();
          throw new GitFailure('git diff-tree ended early');
        }
        const bytes = Buffer.concat([held, value]);
        const cut = Math.max(0, bytes.length - this.#end.length);
        held = bytes.subarray(cut);
        isWhole = held.equals(this.#end);
        yield bytes.subarray(0, cut);
      }
    } finally {
      signal?.removeEventListener('abort', kill);
      if (isWhole && this.#commits < MOST_COMMITS && !this.#child.killed) this.#rest();
      else this.close();
    }
  }

  close = (): void => {
    this.#wake();
    this.#child.kill();
    this.#child.stdout.destroy();
  };

  #wake(): void {
    idle.delete(this);
    clearTimeout(this.#timer);
    setBusy(this.#child, true);
  }

  #rest(): void {
    setBusy(this.#child, false);
    this.#timer = setTimeout(this.close, IDLE_MS).unref();
    idle.add(this);
    if (idle.size > MOST_IDLE) idle.values().next().value?.close();
  }
}

/** What `git diff-tree` prints for each of these commits. Leaving the loop early ends the process. */
export async function* diffTree(
  git: Git,
  options: string[],
  commits: string[],
  { config, signal }: { config?: Record<string, string>; signal?: AbortSignal } = {},
): AsyncGenerator<Buffer> {
  signal?.throwIfAborted();
  const name = JSON.stringify([options, config]);
  const waiting = [...idle].findLast((each) => each.git === git && each.name === name);
  yield* (waiting ?? new DiffTree(git, name, options, config)).ask(commits, signal);
}

/** Lets go of the files that they hold open, after those have changed. */
export function closeDiffTrees(git: Git): void {
  for (const each of idle) if (each.git === git) each.close();
}
