import type { ChildProcess } from 'node:child_process';
import { messageOf } from '../schemas/errors.ts';

const SHORTEST_PAUSE_MS = 100;
const LONGEST_PAUSE_MS = 5000;
export const STOP_TIMEOUT_MS = 10_000;

const PASSED_ON = ['PATH', 'HOME', 'LANG', 'TZ', 'TMPDIR', 'NODE_EXTRA_CA_CERTS'];

/** Agents and mounted servers get none of the hub's environment but this, since its secrets may be there. */
export const cleanEnvironment = (): Record<string, string> =>
  Object.fromEntries(
    Object.entries(process.env).flatMap(([name, value]) =>
      value !== undefined && PASSED_ON.includes(name) ? [[name, value]] : [],
    ),
  );

export interface Supervised {
  stop(): Promise<void>;
}

/** Keeps a child process running. One that keeps dying is started again more and more slowly. */
export function supervise(start: () => ChildProcess, onExit: (reason: string) => void): Supervised {
  let running: { child?: ChildProcess; ended: Promise<unknown> } | undefined;
  let restart: NodeJS.Timeout | undefined;
  let pause = SHORTEST_PAUSE_MS;
  let stopping = false;

  function launch() {
    const startedAt = performance.now();
    let child: ChildProcess | undefined;
    // Node.js throws some failures to start, such as a lack of memory, and emits the others.
    const ended = new Promise<string>((resolve) => {
      child = start();
      child.once('exit', (code, signal) => resolve(signal ?? `exit status ${code}`));
      child.on('error', (error) => child?.pid === undefined && resolve(error.message));
    }).catch(messageOf);
    running = { child, ended };
    void ended.then((reason) => {
      if (stopping) return;
      const ranForLong = performance.now() - startedAt > LONGEST_PAUSE_MS;
      pause = ranForLong ? SHORTEST_PAUSE_MS : Math.min(pause * 2, LONGEST_PAUSE_MS);
      restart = setTimeout(launch, pause);
      onExit(reason);
    });
  }

  launch();
  return {
    async stop() {
      stopping = true;
      clearTimeout(restart);
      const force = setTimeout(() => running?.child?.kill('SIGKILL'), STOP_TIMEOUT_MS);
      running?.child?.kill('SIGTERM');
      await running?.ended;
      clearTimeout(force);
    },
  };
}
