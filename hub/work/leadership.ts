import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import { Unavailable } from '../../schemas/errors.ts';
import type { Chores } from './chores.ts';
import type { Lease } from './lease.ts';
import { fired } from './pause.ts';

const CLAIM_MS = 500;
const GRACE_MS = 10_000;
const WIND_DOWN_MS = 1000;

/** One spell as the leader. */
export interface Term {
  /** Take no new work. */
  ending: AbortSignal;
  /** Drop the work in hand. It is still pending in the journal, so the next leader takes it. */
  over: AbortSignal;
  /** Call just before an outside effect: a process that was frozen may no longer lead. */
  assertHeld(): void;
}

type Duty = (term: Term) => Promise<void>;

/** Every hub takes webhooks and answers the API. One at a time also runs the duties, such as runs and replies. */
export class Leadership {
  readonly #stopping = new AbortController();
  #current: { ending: AbortController; over: AbortController; finished: Promise<void> } | undefined;
  #claims: Promise<void> | undefined;
  #isRetiring = false;

  constructor(
    private readonly lease: Lease,
    private readonly duty: Duty,
    private readonly parts: { chores: Chores; log: Logger },
  ) {}

  start(): void {
    const claim = { name: 'claim the lease', everyMs: CLAIM_MS, run: () => this.#claim() };
    this.#claims = this.parts.chores.repeat(claim, this.#stopping.signal);
  }

  /** Gives the work in hand a while to finish, and then hands the lease on. */
  async stop(): Promise<void> {
    this.#isRetiring = true;
    const current = this.#current;
    const force = setTimeout(() => current?.over.abort(new Unavailable('the hub is stopping')), GRACE_MS);
    current?.ending.abort();
    await current?.finished;
    clearTimeout(force);
    this.#stopping.abort();
    await this.#claims;
    await this.lease.release();
  }

  async #claim(): Promise<void> {
    await this.lease.claim();
    if (this.lease.isHeld() && !this.#current && !this.#isRetiring) this.#beginTerm();
  }

  #beginTerm(): void {
    const ending = new AbortController();
    const over = new AbortController();
    setMaxListeners(0, ending.signal, over.signal);
    const end = () => {
      ending.abort();
      over.abort(new Unavailable('this hub no longer leads'));
    };
    const check = () => this.lease.isHeld() || end();
    const assertHeld = () => {
      check();
      over.signal.throwIfAborted();
    };

    const checks = setInterval(check, CLAIM_MS / 2);
    // A duty that hangs on a dead server must not keep this hub, which may hold the lease again, from leading.
    // What it still does is fenced, as it would be had a rival taken over.
    const abandoned = fired(over.signal).then(() => sleep(WIND_DOWN_MS, undefined, { ref: false }));
    const finished = Promise.race([
      this.duty({ ending: ending.signal, over: over.signal, assertHeld }),
      abandoned,
    ])
      .catch((err: unknown) => this.parts.log.error({ err }, "The leader's work failed, and starts again"))
      .finally(() => {
        end();
        clearInterval(checks);
        this.#current = undefined;
      });
    this.#current = { ending, over, finished };
    this.parts.log.debug('This hub leads');
  }
}
