import { messageOf, Refused, Unavailable } from '../../schemas/errors.ts';
import { now, type StoredOutcomes, type TraceRecord } from '../../schemas/records.ts';
import { CONSENT_KINDS } from '../approvals/consent.ts';
import { awaitingApproval, tellingOfFailure } from '../approvals/notice.ts';
import type { Core } from '../core.ts';
import type { TraceTask } from '../index/tasks.ts';
import type { Entry } from '../journal/journal.ts';
import type { Gate } from '../limits/gate.ts';
import { narrowGrant } from '../limits/strangers.ts';
import { AgentAway, RunLost } from '../roster/remote-agent.ts';
import { packEvent } from '../test-history/lists.ts';
import type { Worker } from '../work/scheduler.ts';
import { failed, forADay, forRetries, type Patience } from '../work/steps.ts';
import type { Term } from '../work/term.ts';
import { Broker } from './broker.ts';
import { completeEvent } from './complete.ts';
import { forLosses, precautionsFor } from './losses.ts';
import { reported } from './reported.ts';
import { RUN_KINDS, type RunRecord, runRecordOf } from './run-record.ts';
import { Suspended } from './suspended.ts';

const USUAL_RETRIES = 5;

/** Gives each routed event to its agent, and turns the answer into a report with replies to deliver. */
export class Runner implements Worker {
  constructor(
    private readonly core: Core,
    private readonly gate: Gate,
    private readonly term: Term,
  ) {}

  groupOf = ({ route }: TraceTask) => route;

  concurrency({ route, target }: TraceTask): number {
    const { site, agents, pauses } = this.core;
    // Its runs would wait for ever, and keep the journal from expiring, so they are let through to fail.
    if (!agents.isAdmitted(target)) return 1;
    if (!agents.isServing(target) || pauses.has(route)) return 0;
    return site.route(route)?.concurrency ?? agents.termsOf(target).grant.limits.concurrency;
  }

  async perform(task: TraceTask, signal: AbortSignal): Promise<Entry> {
    const { site, journal, agents } = this.core;
    try {
      if (!agents.isAdmitted(task.target))
        throw new Refused(`the agent "${task.target}" is no longer in the config`);
      const records = await journal.read(task.trace, [...RUN_KINDS, 'call', ...CONSENT_KINDS]);
      const run = runRecordOf(records, task.route);
      const held = await this.gate.hold(task, run, signal);
      if (held) return held;

      // A resumed run gets the very same event, or its calls would not match the recorded ones.
      if (run.dispatch) return await this.#attempt(task, run, records, signal);

      const completed = await completeEvent(site, run.original, task.failures ?? 0, signal);
      return await this.#attempt(task, { ...run, ...packEvent(this.core, completed) }, records, signal);
    } catch (error) {
      // The journal, its keys or a service failed, and the agent had no part in it.
      return this.#failed(task, error, signal, forADay);
    }
  }

  async #attempt(
    task: TraceTask,
    run: RunRecord & { outcomes?: StoredOutcomes },
    earlier: TraceRecord[],
    signal: AbortSignal,
  ): Promise<Entry> {
    const { site, agents, toolbox } = this.core;
    const { event, outcomes } = run;
    const { declaration, grant: usual } = agents.termsOf(task.target);
    const grant = await narrowGrant(this.core, usual, event);
    const broker = new Broker(this.core, {
      event,
      earlier,
      assertHeld: this.term.assertHeld,
      dispatch: {
        kind: 'dispatch',
        time: now(),
        route: task.route,
        agent: task.target,
        version: declaration.version,
        attempt: (run.dispatch?.attempt ?? 0) + 1,
        grant,
        ...(event !== run.original && { event, outcomes }),
      },
    });

    const step = await agents
      .run(task.target, {
        event,
        grant,
        writes: grant.supported.some((tool) => toolbox.contractOf(tool)?.writes),
        timeoutMs: site.route(task.route)?.timeout ?? grant.limits.timeout_ms,
        ...precautionsFor(task),
        signal,
        call: broker.call,
      })
      .finally(() => broker.throwIfApprovedCallWasRefused())
      .then(
        (outcome) => reported(this.core, task, run, { calls: broker.used, ...site.redact(outcome) }),
        (error: unknown) =>
          error instanceof Suspended
            ? awaitingApproval(this.core, task, run, error.request)
            : this.#afterAttempt(task, error, signal, broker),
      );
    return tellingOfFailure(site, task, run, {
      ...step,
      records: [...broker.takeUnwritten(), ...step.records],
    });
  }

  /** Only the agent's own failures use up the route's retries. */
  #afterAttempt(task: TraceTask, error: unknown, signal: AbortSignal, { outage }: Broker): Entry {
    const retries = this.core.site.route(task.route)?.retries ?? USUAL_RETRIES;
    if (error instanceof RunLost)
      return this.#failed(task, error, signal, forLosses(error.wasAlone, retries));
    if (error instanceof AgentAway) return this.#failed(task, error, signal, forADay);
    if (!outage || error instanceof Refused) return this.#failed(task, error, signal, forRetries(retries));
    const { retryAfterMs } = outage;
    return this.#failed(task, new Unavailable(messageOf(error), { retryAfterMs }), signal, forADay);
  }

  #failed(task: TraceTask, error: unknown, signal: AbortSignal, patience: Patience): Entry {
    // An attempt that this hub itself cut short is no failure: the task stays pending for the next leader.
    signal.throwIfAborted();
    return failed(task, error, patience, this.core.site.redact);
  }
}
