import { describeAddress } from '../../schemas/address.ts';
import { isAskedFor } from '../../schemas/asked-for.ts';
import { Refused } from '../../schemas/errors.ts';
import type { Comments } from '../../schemas/ports/reply.ts';
import { now } from '../../schemas/records.ts';
import type { Core } from '../core.ts';
import type { TraceTask } from '../index/tasks.ts';
import type { Entry } from '../journal/journal.ts';
import { heldBack, opening } from '../limits/holding.ts';
import type { Quotas } from '../limits/quotas.ts';
import type { RunRecord } from '../runs/run-record.ts';
import type { Worker } from '../work/scheduler.ts';
import { failed, forADay, nextStep, skipped } from '../work/steps.ts';
import type { Term } from '../work/term.ts';
import { openReply } from './destinations.ts';
import { TOO_MANY_TICKETS } from './manners.ts';
import { loadParcel, type Parcel, replyOf } from './parcel.ts';
import { joinWaiting } from './storm-tasks.ts';
import { Storms } from './storms.ts';
import { Threads } from './threads.ts';

const COMMENTS_AT_ONCE = 8;
const SENDS_AT_ONCE = 32;
const RECHECK = 'recheck:';
const RECHECK_AFTER_SETTLES = 10;

/** Delivers reports. Each connection has its own queue, so one that is down delays only its own replies. */
export class Courier implements Worker {
  readonly #threads: Threads;
  readonly #storms: Storms;

  constructor(
    private readonly core: Core,
    quotas: Quotas,
    private readonly term: Term,
  ) {
    this.#threads = new Threads(core, quotas, term);
    this.#storms = new Storms(core);
  }

  groupOf = ({ target }: TraceTask) => target;

  concurrency({ route, target }: TraceTask): number {
    if (this.core.pauses.has(route)) return 0;
    return this.#connection(target)?.outlet ? SENDS_AT_ONCE : COMMENTS_AT_ONCE;
  }

  async perform(task: TraceTask, signal: AbortSignal): Promise<Entry> {
    try {
      const { storm } = task;
      if (!storm) return await this.#deliver(await loadParcel(this.core, task, signal));
      if (task.name.startsWith(RECHECK))
        return await this.#deliver(await this.#storms.parcelOf(task, storm, signal));
      return await this.#storms.tell(task, storm, signal, (parcel) => this.#deliver(parcel));
    } catch (error) {
      signal.throwIfAborted();
      return failed(task, error, forADay, this.core.site.redact);
    }
  }

  #connection(name: string) {
    const { site } = this.core;
    return site.connections.get(site.connectionName(name));
  }

  /** Either the route of its time or the one that has that work now can keep a reply back. */
  #isDryRun({ route, original }: RunRecord): boolean {
    const { site, agents } = this.core;
    if (route.dry_run) return true;
    const present = site.route(route.id);
    if (present || isAskedFor(original)) return present?.dryRun ?? false;
    const { routes } = site.routes.match(original, agents.declarations());
    return routes.find(({ agent }) => agent === route.agent)?.dry_run ?? false;
  }

  async #deliver(parcel: Parcel): Promise<Entry> {
    const { task, connection: name, address } = parcel;
    if (this.#isDryRun(parcel.run))
      return skipped(task, `dry run: nothing was posted to ${describeAddress(address)}`);
    const connection = this.#connection(name);
    const delivery = { kind: 'delivery', task: task.name, connection: name, address } as const;

    if (connection?.outlet) {
      this.term.assertHeld();
      await connection.outlet.send(replyOf(this.core, parcel, [parcel.run]));
      return nextStep(task, { state: 'done' }, [{ time: now(), action: 'sent', ...delivery }]);
    }

    // The kind of address picked the port, so the two agree.
    const comments = connection?.comments?.[address.kind] as Comments | undefined;
    if (!comments) throw new Refused(`the connection "${name}" is gone, or can no longer post this`);
    if (task.name.startsWith(RECHECK)) {
      await this.#threads.recheck(comments, parcel);
      return nextStep(task, { state: 'done' }, []);
    }

    const outcome = await this.#threads.post(comments, parcel);
    if ('held' in outcome && outcome.until) {
      const { held, until } = outcome;
      return held === TOO_MANY_TICKETS && !task.storm
        ? opening(joinWaiting(this.core, parcel, until), heldBack(task, held, until, 'tickets'))
        : heldBack(task, held, until);
    }
    const step =
      'held' in outcome
        ? skipped(task, outcome.held)
        : nextStep(task, { state: 'done' }, [
            { ...delivery, time: now(), action: outcome.action, url: outcome.posted.url },
          ]);
    if (outcome.inDoubt) {
      const due = Date.now() + RECHECK_AFTER_SETTLES * comments.settleMs;
      step.tasks.push({ ...openReply(task.route, name), name: RECHECK + task.name, storm: task.storm, due });
    }
    return step;
  }
}
