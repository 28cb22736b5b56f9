import { hostname } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import type { Chores } from '../../basics/chores.ts';
import { fired } from '../../basics/pause.ts';
import type { Leases } from './leases.ts';
import { assign, LEAD, type Member, surplusOf } from './shares.ts';
import { Term } from './term.ts';

const RENEW_MS = 500;
const ABANDON_MS = 1000;

interface Work {
  /** Those that need a holder, besides `LEAD`. */
  shares(): string[];
  /** Returns once `term.ending` has fired and nothing is in hand. */
  perform(share: string, term: Term): Promise<void>;
  /** A hub that cannot work for now does not renew its lease, so that the others take its shares. */
  isAble(): boolean;
}

/** Every hub takes webhooks and answers the API. This gives each its shares of all other work. */
export class Ownership {
  /** As of the last renewal. */
  members: Member[] = [];
  readonly #held = new Map<string, { term: Term; finished: Promise<void> }>();
  /** Shares that it is handing on. Each is given up once its term has finished. */
  readonly #parting = new Set<string>();
  readonly #stopping = new AbortController();
  #renewals: Promise<void> | undefined;
  #isLeaving = false;

  constructor(
    private readonly leases: Leases,
    private readonly chores: Chores,
    private readonly log: Logger,
  ) {}

  holds(share: string): boolean {
    return this.#held.get(share)?.term.over.aborted === false;
  }

  start(work: Work): void {
    const checks = setInterval(() => {
      for (const { term } of this.#held.values()) term.check();
    }, RENEW_MS / 2);
    const renew = { name: 'renew the lease', everyMs: RENEW_MS, run: () => this.#renew(work) };
    this.#renewals = this.chores.repeat(renew, this.#stopping.signal).finally(() => clearInterval(checks));
  }

  /** Gives the work in hand a while to finish, and hands each share on as soon as it has. */
  async stop(): Promise<void> {
    if (!this.#renewals) return;
    this.#isLeaving = true;
    for (const share of this.#held.keys()) this.#part(share);
    await Promise.all([...this.#held.values()].map(({ finished }) => finished));
    this.#stopping.abort();
    await this.#renewals;
    // If this fails, the others only have to wait for the lease to look abandoned.
    await this.leases.renew((members) => members.filter(({ id }) => id !== this.leases.id)).catch(() => {});
  }

  async #renew(work: Work): Promise<void> {
    if (!work.isAble()) return;
    const givenUp = [...this.#parting].filter((share) => !this.#held.has(share));
    const wanted = [LEAD, ...work.shares()];
    this.members = await this.leases.renew((members) => assign(this.#withOwnEntry(members, givenUp), wanted));
    for (const share of givenUp) this.#parting.delete(share);

    const own = this.members.find(({ id }) => id === this.leases.id);
    if (!own) return;
    const toHandOn = this.#isLeaving
      ? own.shares
      : this.#parting.size > 0
        ? []
        : surplusOf(own, this.members);
    for (const share of toHandOn) this.#part(share);
    for (const share of own.shares)
      if (!this.#held.has(share) && !this.#parting.has(share)) this.#begin(share, work);
  }

  #withOwnEntry(members: Member[], givenUp: string[]): Member[] {
    const { id } = this.leases;
    const place = members.findIndex((member) => member.id === id);
    const shares = members[place]?.shares.filter((share) => !givenUp.includes(share)) ?? [];
    const own = { id, host: hostname(), shares, leaving: this.#isLeaving };
    return place < 0 ? [...members, own] : members.with(place, own);
  }

  #part(share: string): void {
    this.#parting.add(share);
    this.#held.get(share)?.term.windDown();
  }

  #begin(share: string, work: Work): void {
    const { id } = this.leases;
    const term = new Term(() => work.isAble() && this.leases.isHeld(id));
    // Work that hangs on a dead server must not keep this hub from taking the share up again.
    // What it still does is fenced, as it would be had another hub taken over.
    const abandoned = fired(term.over).then(() => sleep(ABANDON_MS, undefined, { ref: false }));
    const finished = Promise.race([work.perform(share, term), abandoned])
      .catch((err: unknown) => this.log.error({ err, share }, "A share's work failed, and starts again"))
      .finally(() => {
        term.end();
        this.#held.delete(share);
      });
    this.#held.set(share, { term, finished });
    this.log.debug({ share }, 'This hub holds a share');
  }
}
