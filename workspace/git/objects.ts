import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { setImmediate } from 'node:timers/promises';
import { Unavailable } from '../../schemas/errors.ts';
import { closeDiffTrees } from './diff-tree.ts';
import { type Git, IDLE_MS, setBusy, startFailure } from './git.ts';

const NEWLINE = 10;
/** How git begins to say that it cannot read what it has. It then calls the object missing. */
const UNREADABLE =
  /^(error|fatal): (inflate|corrupt|bad|unable|unknown|failed|packed|packfile|index file|wrong|non-mono)/m;

export interface GitObject {
  id: string;
  type: string;
  size: number;
}

type Answer = (GitObject & { content: Buffer }) | undefined;

type Mode = '--batch' | '--batch-check';

/** A `git cat-file` that stays while it is busy, since starting git costs more than reading a file. */
class Batch {
  isOpen = true;
  hasMetDamage = false;
  readonly #child: ChildProcessWithoutNullStreams;
  readonly #waiting: { resolve(answer: Answer): void; reject(error: Error): void }[] = [];
  #idle?: NodeJS.Timeout;
  #unread: Buffer[] = [];
  #missingBytes = 0;

  constructor(
    git: Git,
    private readonly mode: Mode,
  ) {
    this.#child = git.start(['cat-file', mode]);
    const fail = (error: Error) => {
      this.isOpen = false;
      for (const { reject } of this.#waiting.splice(0)) reject(error);
    };
    this.#child.on('error', (error) => fail(startFailure(error)));
    this.#child.on('close', () => fail(new Unavailable('git stopped while it was reading the repository')));
    this.#child.stdout.on('data', (chunk: Buffer) => this.#receive(chunk));
    this.#child.stderr.on('data', (chunk: Buffer) => {
      if (UNREADABLE.test(chunk.toString())) this.hasMetDamage = true;
    });
  }

  ask(name: string): Promise<Answer> {
    if (this.#waiting.length === 0) this.#setBusy(true);
    const { stdin } = this.#child;
    // Questions of one tick travel in one write.
    if (!stdin.writableCorked) {
      stdin.cork();
      process.nextTick(() => stdin.uncork());
    }
    stdin.write(`${name}\n`);
    return new Promise((resolve, reject) => this.#waiting.push({ resolve, reject }));
  }

  /** What was asked is still answered. */
  close(): void {
    this.isOpen = false;
    this.#child.stdin.end();
  }

  #receive(chunk: Buffer): void {
    this.#unread.push(chunk);
    this.#missingBytes -= chunk.length;
    if (this.#missingBytes > 0) return;

    let bytes = Buffer.concat(this.#unread);
    for (let end = bytes.indexOf(NEWLINE); end >= 0; end = bytes.indexOf(NEWLINE)) {
      const [, id, type = '', digits] =
        /^([\da-f]+) (\w+) (\d+)$/.exec(bytes.toString('latin1', 0, end)) ?? [];
      const size = Number(digits);
      const length = end + 1 + (id && this.mode === '--batch' ? size + 1 : 0);
      this.#missingBytes = length - bytes.length;
      if (this.#missingBytes > 0) break;
      const content = bytes.subarray(end + 1, length - 1);
      this.#waiting.shift()?.resolve(id ? { id, type, size, content } : undefined);
      bytes = bytes.subarray(length);
    }
    this.#unread = [bytes];
    if (this.#waiting.length === 0) this.#setBusy(false);
  }

  #setBusy(isBusy: boolean): void {
    setBusy(this.#child, isBusy);
    clearTimeout(this.#idle);
    if (!isBusy) this.#idle = setTimeout(() => this.close(), IDLE_MS).unref();
  }
}

/** A repository's objects, by any name that git knows. A name holds no line break. */
export class Objects {
  readonly #batches: { [Each in Mode]?: Batch } = {};

  constructor(private readonly git: Git) {}

  find(name: string): Promise<GitObject | undefined> {
    return this.#ask('--batch-check', name);
  }

  /** Look at its size first. */
  async read({ id }: Pick<GitObject, 'id'>): Promise<Buffer> {
    const object = await this.#ask('--batch', id);
    if (!object) throw new Unavailable(`the repository lacks object ${id}`);
    return object.content;
  }

  async commitOf(revision: string): Promise<string | undefined> {
    return (await this.find(`${revision}^{commit}`))?.id;
  }

  /** Lets go of the files that git holds open, after they have changed. */
  reopen(): void {
    for (const batch of Object.values(this.#batches)) batch.close();
    closeDiffTrees(this.git);
  }

  async #ask(mode: Mode, name: string): Promise<Answer> {
    if (!this.#batches[mode]?.isOpen) this.#batches[mode] = new Batch(this.git, mode);
    const batch = this.#batches[mode];
    const answer = await batch.ask(name);
    if (answer) return answer;
    // A complaint is written before the answer, so it has been read by the end of this turn.
    await setImmediate();
    if (!batch.hasMetDamage) return undefined;
    batch.close();
    throw new Unavailable('git cannot read a part of the repository');
  }
}
