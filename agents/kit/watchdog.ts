import { Worker } from 'node:worker_threads';
import { HEARTBEAT_MS, type RunMeta, USUAL_SILENT_BEATS } from '../../bus/protocol.ts';
import type { ReplicaOptions } from './replica.ts';

/** The hub gives a run up first, so that a process which was only slow is spared. */
const GRACE = 2;

/** A thread of its own, since a blocked event loop handles no timer and no signal. It counts the ticks down. */
const COUNTDOWN = `
  const { ticksLeft, tickMs } = require('node:worker_threads').workerData;
  setInterval(() => {
    if (Atomics.sub(ticksLeft, 0, 1) > 1) return;
    try {
      require('node:fs').writeSync(2, "An agent has blocked its process's event loop, so the process is ended.\\n");
    } finally {
      process.kill(process.pid, 'SIGKILL');
    }
  }, tickMs);`;

/** From its first run on, ends this process if it is blocked for longer than the hub waits for the runs in its hands. */
export function watchdog(): ReplicaOptions['onRun'] {
  const ticksLeft = new Int32Array(new SharedArrayBuffer(4));
  const runs = new Set<RunMeta>();
  let thread: Worker | undefined;
  function windUp() {
    let longest = USUAL_SILENT_BEATS;
    for (const { silentBeats } of runs) longest = Math.max(longest, silentBeats);
    Atomics.store(ticksLeft, 0, longest + GRACE);
  }

  return (run) => {
    runs.add(run);
    windUp();
    if (!thread) {
      thread = new Worker(COUNTDOWN, {
        eval: true,
        execArgv: [],
        workerData: { ticksLeft, tickMs: HEARTBEAT_MS },
      });
      thread.unref();
      setInterval(windUp, HEARTBEAT_MS).unref();
    }
    return () => runs.delete(run);
  };
}
