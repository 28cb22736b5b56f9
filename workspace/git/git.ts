import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import type { Socket } from 'node:net';
import { devNull } from 'node:os';
import { resolve } from 'node:path';
import { codeOf, Refused, Unavailable } from '../../schemas/errors.ts';

const STDERR_KEPT = 4000;
/** How long a process waits for another question. */
export const IDLE_MS = 5000;
/** Sent by Ctrl-C, a service manager or a kernel short of memory. Unlike a crash, they say nothing of git's input. */
const FROM_OUTSIDE = /^SIG(HUP|INT|TERM|KILL)$/;

/** Nothing of the hub's environment or of the machine's git settings reaches git. */
const ENVIRONMENT = {
  PATH: process.env.PATH,
  LC_ALL: 'C',
  GIT_CONFIG_NOSYSTEM: '1',
  GIT_CONFIG_GLOBAL: devNull,
  GIT_ATTR_NOSYSTEM: '1',
  GIT_ALLOW_PROTOCOL: '',
  GIT_LITERAL_PATHSPECS: '1',
  GIT_NO_LAZY_FETCH: '1',
  GIT_NO_REPLACE_OBJECTS: '1',
  GIT_OPTIONAL_LOCKS: '0',
  GIT_TERMINAL_PROMPT: '0',
};

/** These override a local repository's own, which could run programs or change what git prints. */
const CONFIG = {
  'core.fsmonitor': 'false',
  'core.hooksPath': devNull,
  'core.quotePath': 'false',
  'diff.orderFile': devNull,
  'diff.suppressBlankEmpty': 'false',
  'i18n.logOutputEncoding': 'UTF-8',
  'log.follow': 'false',
  'log.showRoot': 'true',
  'log.showSignature': 'false',
  'safe.directory': '*',
};

export interface GitOptions {
  input?: string | Buffer;
  signal?: AbortSignal;
  /** Passed in the environment, so it may hold a credential. */
  config?: Record<string, string>;
  env?: Record<string, string | undefined>;
  /** An exit status that is an answer, such as 1 for no match. */
  alsoFine?: number;
}

/** Git ran and failed. The message is what it printed. */
export class GitFailure extends Error {
  override name = 'GitFailure';
}

/** Runs git in one repository. Text from outside goes in only as a resolved id, after `--` or as input. */
export class Git {
  constructor(
    readonly dir: string,
    private readonly environment: NodeJS.ProcessEnv = ENVIRONMENT,
  ) {}

  start(args: string[], { config, env, signal }: GitOptions = {}): ChildProcessWithoutNullStreams {
    const settings = Object.entries({ ...CONFIG, ...config });
    const numbered = settings.flatMap(([key, value], index) => [
      [`GIT_CONFIG_KEY_${index}`, key],
      [`GIT_CONFIG_VALUE_${index}`, value],
    ]);
    const child = spawn('git', ['-C', this.dir, ...args], {
      env: {
        ...this.environment,
        // A damaged mirror must not be taken for part of a repository around it.
        GIT_CEILING_DIRECTORIES: resolve(this.dir, '..'),
        GIT_CONFIG_COUNT: `${settings.length}`,
        ...Object.fromEntries(numbered),
        ...env,
      },
      signal,
    });
    if (!child.stdin) {
      // Its own error follows, when nobody listens any more.
      child.on('error', () => {});
      throw new Unavailable('git could not start: too many files are open');
    }
    // Git may end without reading its input; its exit status says why.
    child.stdin.on('error', () => {});
    return child;
  }

  /** Leaving the loop early ends the process. */
  async *stream(args: string[], options: GitOptions = {}): AsyncGenerator<Buffer> {
    const child = this.start(args, options);
    const ending = endingOf(child, args, options);
    child.stdin.end(options.input);
    try {
      yield* child.stdout;
      await ending();
    } finally {
      child.kill();
    }
  }

  text(args: string[], options?: GitOptions): Promise<string> {
    return textOf(this.stream(args, options));
  }
}

export async function textOf(output: AsyncIterable<Buffer>): Promise<string> {
  const chunks: Buffer[] = [];
  for await (const chunk of output) chunks.push(chunk);
  return Buffer.concat(chunks).toString();
}

/** Gives a function that waits for the process to end, and fails if it did. */
export function endingOf(
  child: ChildProcessWithoutNullStreams,
  [command]: string[],
  { signal, alsoFine }: GitOptions = {},
): () => Promise<void> {
  let complaint = '';
  child.stderr.on('data', (chunk) => {
    complaint = `${complaint}${chunk}`.slice(-STDERR_KEPT);
  });
  const ended = new Promise<unknown>((end) => child.on('error', end).on('close', end));
  return async () => {
    const status = await ended;
    signal?.throwIfAborted();
    if (status instanceof Error) throw startFailure(status);
    if (FROM_OUTSIDE.test(child.signalCode ?? ''))
      throw new Unavailable(`git ${command} was ended by ${child.signalCode}`);
    if (status !== 0 && status !== alsoFine)
      throw new GitFailure(complaint.trim() || `git ${command} was interrupted`);
  };
}

/** An idle process does not keep ours alive, and ends with it, when its input closes. */
export function setBusy(child: ChildProcessWithoutNullStreams, isBusy: boolean): void {
  for (const handle of [child, ...([child.stdin, child.stdout, child.stderr] as Socket[])])
    handle[isBusy ? 'ref' : 'unref']();
}

export const startFailure = (error: Error): Error =>
  codeOf(error) === 'ENOENT' ? new Refused('git is not installed, or not on PATH') : error;

/** Splits output at a byte, in batches. Only the first `longest` bytes or so of a record are held. */
export async function* records(
  output: AsyncIterable<Buffer>,
  separator: '\n' | '\0',
  longest = 1 << 20,
): AsyncGenerator<Buffer[]> {
  const byte = separator.charCodeAt(0);
  let begun: Buffer[] = [];
  let begunBytes = 0;
  for await (const chunk of output) {
    const batch: Buffer[] = [];
    let start = 0;
    for (let end = chunk.indexOf(byte); end >= 0; end = chunk.indexOf(byte, start)) {
      const rest = chunk.subarray(start, end);
      batch.push(begunBytes === 0 ? rest : Buffer.concat(begunBytes > longest ? begun : [...begun, rest]));
      begun = [];
      begunBytes = 0;
      start = end + 1;
    }
    if (start < chunk.length && begunBytes <= longest) {
      begun.push(chunk.subarray(start));
      begunBytes += chunk.length - start;
    }
    yield batch;
  }
  if (begunBytes > 0) yield [Buffer.concat(begun)];
}
