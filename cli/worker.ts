import { dirname, resolve } from 'node:path';
import { connectToNats, leaveNats } from '../bus/connect.ts';
import { Link } from '../bus/link.ts';
import { type Work, Worker } from '../bus/workers/worker.ts';
import { SandboxSettings } from '../schemas/config/sandbox.ts';
import { messageOf, Refused } from '../schemas/errors.ts';
import { parseOr } from '../schemas/parse.ts';
import { VERSION } from '../schemas/version.ts';
import { counted } from '../text/wording.ts';
import { trySandbox } from '../workspace/sandbox/check.ts';
import { Job, type Sandboxes } from '../workspace/sandbox/job.ts';
import { localSandboxes } from '../workspace/sandbox/local.ts';
import { readWorkerCredentials } from './credentials.ts';
import { stopSignal } from './stop-signal.ts';

const SLOW_HUB_MS = 5000;

export interface WorkerOptions {
  credentials: string;
  nats?: string;
  slots: number;
  dataDir: string;
}

/** Prints a line for each job, with nothing of the project's code or output in it. */
const workIn =
  (sandboxes: Sandboxes): Work =>
  async (sent, supply) => {
    const job = parseOr(
      Job,
      sent,
      (problems) => new Refused(`version ${VERSION} cannot read the job: ${problems}`),
    );
    const start = performance.now();
    const say = (ending: string) =>
      console.log(`${job.project}: ${ending} after ${((performance.now() - start) / 1000).toFixed(1)} s`);
    try {
      const run = await sandboxes(job, supply);
      const ending = run.stopped ? `reached its ${run.stopped} limit` : `ended with status ${run.exit_code}`;
      say(`the ${run.install_failed ? 'install' : 'command'} ${ending}`);
      return run;
    } catch (error) {
      say(supply.signal.aborted ? 'given up by the hub' : `failed (${messageOf(error)})`);
      throw error;
    }
  };

/** Runs sandboxes until SIGTERM or Ctrl-C, and then finishes those in hand. */
export async function runWorker(options: WorkerOptions): Promise<void> {
  const { pool, key, nats: login } = await readWorkerCredentials(options.credentials);
  const credentials = resolve(options.credentials);
  const folders = {
    dir: dirname(credentials),
    dataDir: resolve(options.dataDir),
    keys: { dir: credentials },
  };
  // A machine that has no sandbox would take jobs only to refuse them.
  await trySandbox(folders, SandboxSettings.parse({}));

  const nats = await connectToNats(
    { ...login, url: options.nats ? [options.nats] : login.url },
    `signalbox worker ${pool}`,
  );
  const link = new Link({ nats, side: 'worker', pool, key: Buffer.from(key, 'hex'), onForgery() {} });
  const worker = new Worker(link, options.slots, workIn(localSandboxes(folders)));

  const hint = setTimeout(
    () => console.error(`Waiting for a hub that has the pool "${pool}" and gave out this key…`),
    SLOW_HUB_MS,
  );
  void worker.known.then(() => {
    clearTimeout(hint);
    console.log(`This worker is serving the pool ${pool}, with ${counted(options.slots, 'slot')}.`);
  });

  const lost = await Promise.race([stopSignal().then(() => undefined), nats.closed()]);
  await worker.drain();
  if (lost) throw lost;
  await leaveNats(nats);
}
