import { describeAddress } from '../../../schemas/address.ts';
import { isAskedFor } from '../../../schemas/asked-for.ts';
import { Refused } from '../../../schemas/errors.ts';
import type { Comments } from '../../../schemas/ports/reply.ts';
import { now } from '../../../schemas/records.ts';
import { buildInstead, openReply } from '../../policy/destinations.ts';
import type { Quotas } from '../../policy/limits/quotas.ts';
import type { Pauses } from '../../policy/pauses.ts';
import type { Setup } from '../../policy/setup.ts';
import { heldBack, opening } from '../../queue/holding.ts';
import type { Term } from '../../queue/ownership/term.ts';
import type { Worker } from '../../queue/scheduler.ts';
import { failed, forADay, nextStep, skipped } from '../../queue/steps.ts';
import { joinWaiting } from '../../queue/storm-tasks.ts';
import type { Index } from '../../store/index/index.ts';
import { refOf } from '../../store/index/refs.ts';
import type { TraceTask } from '../../store/index/tasks.ts';
import type { Entry, Journal } from '../../store/journal/journal.ts';
import type { RunRecord } from '../../store/journal/run-record.ts';
import type { Keyring } from '../../store/keys/keyring.ts';
import type { State } from '../../store/state/state.ts';
import type { Agents } from '../agents/agents.ts';
import { loadOutgoing, type Outgoing, replyOf } from './outgoing.ts';
import { settlingAfter } from './quiet.ts';
import { TOO_MANY_TICKETS } from './reply-limits.ts';
import { CommitStatuses } from './statuses.ts';
import { Storms } from './storms.ts';
import { Threads } from './threads.ts';

interface Parts {
  setup: Setup;
  keyring: Keyring;
  state: State;
  index: Index;
  journal: Journal;
  agents: Agents;
  pauses: Pauses;
}

const COMMENTS_AT_ONCE = 8;
const SENDS_AT_ONCE = 32;
const RECHECK = 'recheck:';
const RECHECK_AFTER_SETTLES = 10;

/** Delivers reports. Each connection has its own queue, so one that is down delays only its own replies. */
export class Courier implements Worker {
  readonly #threads: Threads;
  readonly #storms: Storms;
  readonly #statuses: CommitStatuses;

  constructor(
    private readonly parts: Parts,
    quotas: Quotas,
    private readonly term: Term,
  ) {
    this.#threads = new Threads(parts, quotas, term);
    this.#storms = new Storms(parts);
    this.#statuses = new CommitStatuses(parts, term);
  }

  groupOf = ({ target }: TraceTask) => target;

  concurrency({ route, target }: TraceTask): number {
    if (this.parts.pauses.has(route)) return 0;
    return this.#connection(target)?.outlet ? SENDS_AT_ONCE : COMMENTS_AT_ONCE;
  }

  async perform(task: TraceTask, signal: AbortSignal): Promise<Entry> {
    let own: Outgoing | undefined;
    try {
      const { storm } = task;
      if (!storm) {
        own = await loadOutgoing(this.parts, task, signal);
        return await this.#deliver(own);
      }
      if (task.name.startsWith(RECHECK))
        return await this.#deliver(await this.#storms.outgoingOf(task, storm, signal));
      return await this.#storms.tell(task, storm, signal, (outgoing) => this.#deliver(outgoing));
    } catch (error) {
      signal.throwIfAborted();
      const step = failed(task, error, forADay, this.parts.setup.redact);
      return own && step.tasks?.[0]?.state === 'dead' ? this.#withBuildInstead(own, step) : step;
    }
  }

  /** The dead letter stays, since someone must repair the forge's access. Meanwhile the verdict shows on the build. */
  #withBuildInstead({ task, run, address }: Outgoing, deadLetter: Entry): Entry {
    const isOwnReply =
      address.kind === 'pull_request' && task.name === openReply(task.route, task.target).name;
    const build = isOwnReply ? buildInstead(this.parts.setup, run.event) : undefined;
    return build ? opening([openReply(task.route, build.connection)], deadLetter) : deadLetter;
  }

  #connection(name: string) {
    const { setup } = this.parts;
    return setup.connections.get(setup.connectionName(name));
  }

  /** Either the route of its time or the one that has that work now can keep a reply back. */
  #isDryRun({ route, original }: RunRecord): boolean {
    const { setup, agents } = this.parts;
    if (route.dry_run) return true;
    const present = setup.route(route.id);
    if (present || isAskedFor(original)) return present?.dryRun ?? false;
    const { routes } = setup.routes.match(original, agents.declarations());
    return routes.find(({ agent }) => agent === route.agent)?.dry_run ?? false;
  }

  async #deliver(outgoing: Outgoing): Promise<Entry> {
    const { task, connection: name, address } = outgoing;
    if (this.#isDryRun(outgoing.run))
      return skipped(task, `dry run: nothing was posted to ${describeAddress(address)}`);
    const connection = this.#connection(name);
    const delivery = { kind: 'delivery', task: task.name, connection: name, address } as const;

    if (address.kind === 'commit' && connection?.statuses) {
      return (await this.#statuses.set(connection.statuses, address, outgoing))
        ? nextStep(task, { state: 'done' }, [{ time: now(), action: 'sent', ...delivery }])
        : skipped(task, 'the commit already has a newer status');
    }
    if (connection?.outlet) {
      this.term.assertHeld();
      await connection.outlet.send(replyOf(this.parts, outgoing, [outgoing.run]));
      return nextStep(task, { state: 'done' }, [{ time: now(), action: 'sent', ...delivery }]);
    }

    // The kind of address picked the port, so the two agree.
    const comments = connection?.comments?.[address.kind] as Comments | undefined;
    if (!comments) throw new Refused(`the connection "${name}" is gone, or can no longer post this`);
    if (task.name.startsWith(RECHECK)) {
      await this.#threads.recheck(comments, outgoing);
      return nextStep(task, { state: 'done' }, []);
    }

    const outcome = await this.#threads.post(comments, outgoing);
    if ('held' in outcome && outcome.until) {
      const { held, until } = outcome;
      return held === TOO_MANY_TICKETS && !task.storm
        ? opening(joinWaiting(this.parts, outgoing, until), heldBack(task, held, until, 'tickets'))
        : heldBack(task, held, until);
    }
    const step =
      'held' in outcome
        ? skipped(task, outcome.held)
        : nextStep(task, { state: 'done' }, [
            { ...delivery, time: now(), action: outcome.action, url: outcome.posted.url },
          ]);
    if ('posted' in outcome) {
      step.tasks.push(...settlingAfter(this.parts.setup, outgoing));
      if (outcome.posted.url) step.refs = [refOf(this.parts.keyring, 'url', outcome.posted.url)];
    }
    if (outcome.inDoubt) {
      const due = Date.now() + RECHECK_AFTER_SETTLES * comments.settleMs;
      step.tasks.push({ ...openReply(task.route, name), name: RECHECK + task.name, storm: task.storm, due });
    }
    return step;
  }
}
