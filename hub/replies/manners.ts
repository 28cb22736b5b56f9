import { limitsOf } from '../../schemas/config/limits.ts';
import type { Posted } from '../../schemas/ports/reply.ts';
import type { Core } from '../core.ts';
import { countedAt } from '../limits/holding.ts';
import { mutedThreads } from '../limits/mutes.ts';
import { HOUR, type Quotas } from '../limits/quotas.ts';
import type { Held } from './converge.ts';
import type { Parcel } from './parcel.ts';

const reached = (setting: string) => `limits.${setting} is reached`;
export const TOO_MANY_TICKETS = reached('ticketsPerHour');

/** The reasons to keep a reply back, though it could be posted. */
export class Manners {
  constructor(
    private readonly core: Core,
    private readonly quotas: Quotas,
  ) {}

  /** An incident is muted from within its ticket, whose key is the id of what was posted. */
  async muted({ connection, address }: Parcel, posted: Posted | undefined): Promise<Held | undefined> {
    const place = address.kind === 'topic' && posted ? ({ kind: 'issue', key: posted.id } as const) : address;
    const isMuted = await mutedThreads(this.core).has({ connection, address: place });
    return isMuted ? { held: 'the thread is muted; "/signalbox unmute" ends that' } : undefined;
  }

  /** Counts every write, whoever caused it, so that two bots cannot answer each other for ever. */
  tooChatty(parcel: Parcel, marker: string): Promise<Held | undefined> {
    return this.#take(parcel, 'repliesPerHour', [marker]);
  }

  /** Storms have a count of their own, since theirs are the replies that say what the limits held back. */
  async tooManyTickets(parcel: Parcel): Promise<Held | undefined> {
    const { address, connection, run, task } = parcel;
    if (address.kind !== 'topic') return undefined;
    const { names } = this.core.site;
    const scope = [names.idOf('connections', connection), names.idOf('projects', run.event.project)];
    return this.#take(parcel, 'ticketsPerHour', task.storm ? [...scope, 'storms'] : scope);
  }

  async #take(
    { run, task }: Parcel,
    setting: 'repliesPerHour' | 'ticketsPerHour',
    of: string[],
  ): Promise<Held | undefined> {
    const time = countedAt(this.core, task);
    if (run.route.unlimited || time === undefined) return undefined;
    const limit = limitsOf(this.core.site.project(run.event.project))[setting];
    const full = await this.quotas.take(time, { of: [setting, ...of], limit, windowMs: HOUR });
    return full && { held: reached(setting), until: full.until };
  }
}
