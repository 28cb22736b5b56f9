import { limitsOf } from '../../../schemas/config/limits.ts';
import type { Posted } from '../../../schemas/ports/reply.ts';
import { mutedThreads } from '../../policy/limits/mutes.ts';
import { HOUR, type Quotas } from '../../policy/limits/quotas.ts';
import type { Setup } from '../../policy/setup.ts';
import { countedAt } from '../../queue/holding.ts';
import type { Index } from '../../store/index/index.ts';
import type { Keyring } from '../../store/keys/keyring.ts';
import type { State } from '../../store/state/state.ts';
import type { Held } from './converge.ts';
import type { Outgoing } from './outgoing.ts';

interface Parts {
  setup: Setup;
  keyring: Keyring;
  state: State;
  index: Index;
}

const reached = (setting: string) => `limits.${setting} is reached`;
export const TOO_MANY_TICKETS = reached('ticketsPerHour');

/** The reasons to keep a reply back, though it could be posted. */
export class ReplyLimits {
  constructor(
    private readonly parts: Parts,
    private readonly quotas: Quotas,
  ) {}

  /** An incident is muted from within its ticket, whose key is the id of what was posted. */
  async muted({ connection, address }: Outgoing, posted: Posted | undefined): Promise<Held | undefined> {
    const place = address.kind === 'topic' && posted ? ({ kind: 'issue', key: posted.id } as const) : address;
    const isMuted = await mutedThreads(this.parts).has({ connection, address: place });
    return isMuted ? { held: 'the thread is muted; "/signalbox unmute" ends that' } : undefined;
  }

  /** Counts every write, whoever caused it, so that two bots cannot answer each other for ever. */
  tooChatty(outgoing: Outgoing, marker: string): Promise<Held | undefined> {
    return this.#take(outgoing, 'repliesPerHour', [marker]);
  }

  /** Storms have a count of their own, since theirs are the replies that say what the limits held back. */
  async tooManyTickets(outgoing: Outgoing): Promise<Held | undefined> {
    const { address, connection, run, task } = outgoing;
    if (address.kind !== 'topic') return undefined;
    const { names } = this.parts.setup;
    const scope = [names.idOf('connections', connection), names.idOf('projects', run.event.project)];
    return this.#take(outgoing, 'ticketsPerHour', task.storm ? [...scope, 'storms'] : scope);
  }

  async #take(
    { run, task }: Outgoing,
    setting: 'repliesPerHour' | 'ticketsPerHour',
    of: string[],
  ): Promise<Held | undefined> {
    const time = countedAt(this.parts, task);
    if (run.route.unlimited || time === undefined) return undefined;
    const limit = limitsOf(this.parts.setup.project(run.event.project))[setting];
    const full = await this.quotas.take(time, { of: [setting, ...of], limit, windowMs: HOUR });
    return full && { held: reached(setting), until: full.until };
  }
}
