import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, open, rm, writeFile } from 'node:fs/promises';
import { constants, tmpdir } from 'node:os';
import { join } from 'node:path';
import { Git } from '../../workspace/git/git.ts';
import { endGroup } from '../../workspace/sandbox/process-group.ts';

const OUTPUT_KEPT = 100_000;
/** Set inside git's hooks and aliases. They would point the command's git at the user's repository. */
const REPOSITORY_VARIABLE = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|PREFIX)$/;

export interface Ending {
  /** As a shell gives it: a signal's number plus 128. */
  status: number;
  /** The end of what it printed. */
  output: string;
}

/** A temporary clone that borrows a repository's objects, and writes nothing to it. */
export class Checkout {
  readonly git: Git;

  private constructor(private readonly dir: string) {
    this.git = new Git(join(dir, 'checkout'));
  }

  static async with<Result>(source: Git, work: (checkout: Checkout) => Promise<Result>): Promise<Result> {
    const checkout = new Checkout(await mkdtemp(join(tmpdir(), 'signalbox-bisect-')));
    try {
      const clone = ['clone', '--quiet', '--shared', '--no-checkout', '--', source.dir, checkout.git.dir];
      await source.text(clone, { env: { GIT_ALLOW_PROTOCOL: 'file' } });
      // From a shallow repository git copies only its branches, and borrows nothing.
      const objects = await source.text(['rev-parse', '--path-format=absolute', '--git-path', 'objects']);
      await writeFile(join(checkout.git.dir, '.git/objects/info/alternates'), objects);
      return await work(checkout);
    } finally {
      await rm(checkout.dir, { recursive: true, force: true, maxRetries: 3 });
    }
  }

  /** Ignored files go too: what one run built or left behind must not decide the next. */
  async reset(commit: string): Promise<void> {
    await this.git.text(['checkout', '--quiet', '--force', '--detach', commit]);
    await this.git.text(['clean', '--quiet', '-ffdx']);
  }

  /** What the command leaves running is ended. It prints to a file, since such a process would hold a pipe open. */
  async run(command: string[], signal: AbortSignal): Promise<Ending> {
    signal.throwIfAborted();
    const log = await open(join(this.dir, 'output'), 'a+');
    await log.truncate();
    const child = spawn('sh', ['-c', 'exec "$@"', 'sh', ...command], {
      cwd: this.git.dir,
      env: Object.fromEntries(
        Object.entries(process.env).filter(([name]) => !REPOSITORY_VARIABLE.test(name)),
      ),
      stdio: ['ignore', log.fd, log.fd],
      detached: true,
    });
    try {
      await once(child, 'exit', { signal });
      const { size } = await log.stat();
      const length = Math.min(size, OUTPUT_KEPT);
      const { buffer } = await log.read(Buffer.alloc(length), 0, length, size - length);
      const status = child.signalCode ? 128 + constants.signals[child.signalCode] : (child.exitCode ?? 0);
      return { status, output: buffer.toString() };
    } finally {
      endGroup(child.pid);
      await log.close();
    }
  }
}
