import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Duplex, Readable, Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf, Refused, Unavailable } from '../../schemas/errors.ts';
import type { CommandRun } from '../../schemas/tools/changes.ts';
import { oneLine } from '../../text/wording.ts';
import { REPORTS } from './ecosystems/ecosystem.ts';
import type { Confinement } from './job.ts';
import { memoryOfFamily } from './memory.ts';
import { Output } from './output.ts';
import { endGroup } from './process-group.ts';
import { DEPENDENCIES, type OwnFolders, viewOf } from './view.ts';

export type Outcome = Pick<CommandRun, 'exit_code' | 'stopped' | 'output'>;

const MOST_OUTPUT_BYTES = 50 * 2 ** 20;
const MEMORY_CHECK_MS = 500;
const NOBODY = 65_534;
const READY = 'ready';

const ISOLATION = [
  ...['--unshare-all', '--unshare-user', '--disable-userns', '--cap-drop', 'ALL'],
  ...['--uid', '1000', '--gid', '1000', '--hostname', 'sandbox'],
  ...['--die-with-parent', '--clearenv'],
];

const ENVIRONMENT = {
  PATH: '/usr/local/bin:/usr/bin:/bin:/usr/local/go/bin',
  LANG: 'C.UTF-8',
  CI: 'true',
  REPORTS,
};

/**
 * Only this script has standard error, so a failure to start cannot pass for a failing test.
 * The command prints to a pipe, since /dev/stdout cannot be opened on the socket that Node gives.
 * What it leaves running would hold that pipe open, and is ended: /proc shows the sandbox's processes alone.
 * Dependencies come in on descriptor 3, and what is collected goes out on 4.
 */
const startScript = ({ dependencies, collect }: Run) => `set -e
folder=$1 command=$2
shift 2
echo '127.0.0.1 localhost sandbox' >/etc/hosts
echo "sandbox:x:1000:1000::$HOME:/bin/sh" >/etc/passwd
${typeof dependencies === 'object' ? 'command -p tar -x -C / -f - <&3' : ''}
command -p tar -x -f -
command -p mkfifo /etc/output
command -p mkdir ${REPORTS}
cd "./$folder"
echo ${READY} >&2
set +e
/bin/cat /etc/output 2>&1 &
/bin/sh -c "$command" sh "$@" </dev/null >/etc/output 2>&1 3<&- 4>&-
status=$?
for process in /proc/[0-9]*; do
  case \${process#/proc/} in 1 | $$ | $!) ;; *) kill -KILL \${process#/proc/} ;; esac
done
wait
${collect?.onlyIfPassed ? '[ $status = 0 ] || exit $status' : ''}
(PATH=/usr/bin:/bin; ${collect?.script ?? 'true'}) >&4 || exit
exit $status`;

/** What is taken out of the sandbox after the command. */
interface Collection {
  /** Prints it. */
  script: string;
  onlyIfPassed?: boolean;
  into: Writable;
  limit: { mb: number; name: string };
}

interface Run {
  config: OwnFolders;
  settings: Confinement;
  command: string;
  /** The command's "$@". */
  args?: string[];
  /** Where in the checkout it runs. */
  folder?: string;
  /** A tar archive. */
  checkout: AsyncIterable<Buffer> | Iterable<Buffer>;
  /** A tar archive of what an install left, or just the room for one. */
  dependencies?: Readable | 'empty';
  collect?: Collection;
  onOutput?(chunk: Buffer): void;
  signal?: AbortSignal;
}

async function argumentsFor(run: Run): Promise<string[]> {
  const { config, settings, command, args = [], folder = '.', dependencies } = run;
  const { memoryMb, processes } = settings;
  const env = { ...ENVIRONMENT, HOME: '/tmp', ...settings.env };
  if (dependencies) Object.assign(env, { HOME: DEPENDENCIES, PATH: `${DEPENDENCIES}/venv/bin:${env.PATH}` });
  return [
    ...ISOLATION,
    ...(await viewOf(config, settings, dependencies !== undefined)),
    ...Object.entries(env).flatMap((variable) => ['--setenv', ...variable]),
    ...['--', '/usr/bin/prlimit', `--data=${memoryMb * 2 ** 20}`, `--nproc=${processes}`, '--core=0'],
    // Not `--new-session`, which would take the sandbox's first process out of the group that we kill.
    ...['--', '/usr/bin/setsid', '/bin/sh', '-c', startScript(run), 'sh', folder, command, ...args],
  ];
}

async function* within({ mb, name }: Collection['limit'], chunks: AsyncIterable<Buffer>) {
  let bytes = 0;
  for await (const chunk of chunks) {
    bytes += chunk.length;
    if (bytes > mb * 2 ** 20) throw new Refused(`the command left over ${mb} MB, which is ${name}`);
    yield chunk;
  }
}

/** The sandbox may end with some of it unread. But an archive that breaks off fails the run: cut between two files, tar takes it for whole. */
async function feed(archive: Run['checkout'], into: Writable): Promise<void> {
  let hasBrokenOff = false;
  async function* chunks() {
    try {
      yield* archive;
    } catch (error) {
      hasBrokenOff = true;
      throw error;
    }
  }
  await pipeline(chunks, into).catch((error: unknown) => {
    if (hasBrokenOff) throw error;
  });
}

/** Runs a command in bubblewrap, or refuses. There is no other way to run one. */
export async function runConfined(run: Run): Promise<Outcome> {
  const { settings, checkout, dependencies, collect, signal } = run;
  if (process.platform !== 'linux') throw new Refused('there is no sandbox: bubblewrap needs Linux');
  // The kernel does not hold root to a limit on processes.
  const user = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : {};
  const args = await argumentsFor(run);
  signal?.throwIfAborted();
  const child = spawn('bwrap', args, {
    ...user,
    cwd: '/',
    // So that Ctrl-C reaches only the hub or worker, which may let the command finish.
    detached: true,
    env: { PATH: process.env.PATH },
    stdio: ['pipe', 'pipe', 'pipe', 'pipe', 'pipe'],
  });
  // With too many files open it has no streams, and its error follows.
  if (!child.stdin) await once(child, 'spawn');
  const [inlet, outlet] = child.stdio.slice(3) as [Duplex, Duplex];
  // It is reset if the sandbox ends with bytes unread, which may be after the pipeline has stopped listening.
  inlet.on('error', () => {});

  const isRunning = () => child.exitCode === null && child.signalCode === null;

  let stopped: Outcome['stopped'];
  const stop = (limit: Outcome['stopped']) => {
    if (!isRunning()) return;
    stopped ??= limit;
    endGroup(child.pid);
  };
  const [output, complaints] = [new Output(), new Output()];
  child.stderr.on('data', (chunk: Buffer) => complaints.add(chunk));
  child.stdout.on('data', (chunk: Buffer) => {
    output.add(chunk);
    run.onOutput?.(chunk);
    if (output.bytes > MOST_OUTPUT_BYTES) stop('output');
  });
  const watchMemory = async () => {
    while (child.pid && isRunning()) {
      if ((await memoryOfFamily(child.pid)) > settings.memoryMb) stop('memory');
      await sleep(MEMORY_CHECK_MS, undefined, { ref: false });
    }
  };
  // It must not run unwatched, but nothing shows that it reached a limit.
  watchMemory().catch(() => stop(undefined));
  const timer = setTimeout(() => stop('time'), settings.timeout);

  try {
    await Promise.all([
      once(child, 'close', { signal }),
      feed(checkout, child.stdin),
      typeof dependencies === 'object' && feed(dependencies, inlet),
      collect && pipeline(within(collect.limit, outlet), collect.into),
    ]);
    if (child.signalCode && !stopped) throw new Unavailable(`the sandbox was ended by ${child.signalCode}`);
    if (!complaints.text.split('\n').includes(READY))
      throw new Refused(
        `the sandbox could not start: ${oneLine(complaints.text) || `it reached its ${stopped} limit`}`,
      );
    return { exit_code: child.exitCode, stopped, output: output.text };
  } catch (error) {
    if (codeOf(error) !== 'ENOENT' && codeOf(error) !== 'EACCES') throw error;
    throw new Refused('there is no sandbox: install bubblewrap 0.8 or later, with bwrap on PATH');
  } finally {
    clearTimeout(timer);
    // The whole group, since `--die-with-parent` holds only once bubblewrap has set the sandbox up.
    if (isRunning()) endGroup(child.pid);
  }
}
