import type { Logger } from 'pino';
import { messageOf } from '../../schemas/errors.ts';
import { pause } from './pause.ts';

const RETRY_MS = 30_000;

interface Chore {
  /** Says what it does, after "cannot". */
  name: string;
  everyMs: number;
  run(): Promise<unknown>;
}

/** The hub's recurring jobs. Nobody waits for one, so its failure is kept for `doctor` and the metrics. */
export class Chores {
  /** Why each failed the last time, by name. */
  readonly failing = new Map<string, string>();

  constructor(private readonly log: Logger) {}

  /** Does a chore now and then again, until the signal fires. A failure is tried again soon, and only the first of a spell is logged. */
  async repeat({ name, everyMs, run }: Chore, until: AbortSignal): Promise<void> {
    const { failing, log } = this;
    do {
      try {
        await run();
        if (failing.delete(name)) log.info({ chore: name }, 'A chore works again');
      } catch (err) {
        if (!failing.has(name) && !until.aborted)
          log.warn({ err, chore: name }, 'A chore failed, and will be tried again; see "signalbox doctor"');
        failing.set(name, messageOf(err));
      }
    } while (await pause(failing.has(name) ? Math.min(everyMs, RETRY_MS) : everyMs, until));
    failing.delete(name);
  }
}
