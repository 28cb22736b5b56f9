import { fork } from 'node:child_process';
import type { Logger } from 'pino';
import { z } from 'zod';
import type { HostedAgent, HostNews } from '../agents/kit/host.ts';
import { cleanEnvironment, type Supervised, supervise } from '../bus/supervisor.ts';

const HOST = new URL('../agents/kit/host.js', import.meta.url);
/** By default V8 lets young garbage take 48 MB, which a process that mostly waits has no use for. */
const SMALL_NURSERY = '--max-semi-space-size=4';

/** An agent's own code may send something else, as libraries do to tell a process manager that they are ready. */
const News: z.ZodType<HostNews> = z.union([
  z.object({ ready: z.literal(true) }),
  z.object({ failed: z.string() }),
]);

/**
 * Runs agents in a supervised child process. `started` settles once they serve or have failed to:
 * a broken agent must not keep webhooks out, and its events wait for it.
 */
export function hostAgents(
  agents: HostedAgent[],
  log: Logger,
  onDown: (reason: string) => void,
): Supervised & { started: Promise<void> } {
  const names = agents.map(({ name }) => name);
  const env = { ...cleanEnvironment(), SIGNALBOX_LOG_LEVEL: log.level };
  let whyNotStarted: string | undefined;
  let settle: () => void;
  const started = new Promise<void>((resolve) => {
    settle = resolve;
  });

  const supervised = supervise(
    () => {
      // What an agent prints goes to standard error, which leaves standard output to the command's own data.
      const child = fork(HOST, { env, execArgv: [SMALL_NURSERY], stdio: ['ignore', 2, 2, 'ipc'] });
      child.on('message', (message) => {
        const news = News.safeParse(message).data;
        if (!news) return;
        whyNotStarted = 'failed' in news ? news.failed : undefined;
        if (whyNotStarted) {
          log.error({ agents: names, reason: whyNotStarted }, 'An agent could not start');
          onDown(whyNotStarted);
        }
        settle();
      });
      return child.once('spawn', () => child.send(agents));
    },
    (reason) => {
      log.warn({ agents: names, reason }, "An agents' process ended, and is started again");
      onDown(whyNotStarted ?? `its process ended with ${reason}`);
      settle();
    },
  );
  return { ...supervised, started };
}
