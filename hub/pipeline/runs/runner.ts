import { messageOf, Refused, Unavailable } from '../../../schemas/errors.ts';
import { now, type StoredOutcomes, type TraceRecord } from '../../../schemas/records.ts';
import type { Spending } from '../../policy/limits/spending.ts';
import type { Pauses } from '../../policy/pauses.ts';
import type { Setup } from '../../policy/setup.ts';
import type { Term } from '../../queue/ownership/term.ts';
import type { Worker } from '../../queue/scheduler.ts';
import { failed, forADay, forRetries, type RetryRule } from '../../queue/steps.ts';
import type { Index } from '../../store/index/index.ts';
import type { TraceTask } from '../../store/index/tasks.ts';
import type { Entry, Journal } from '../../store/journal/journal.ts';
import { RUN_KINDS, type RunRecord, runRecordOf } from '../../store/journal/run-record.ts';
import type { Keyring } from '../../store/keys/keyring.ts';
import type { State } from '../../store/state/state.ts';
import { packEvent } from '../../store/test-history/lists.ts';
import type { Agents } from '../agents/agents.ts';
import { AgentAway, RunLost } from '../agents/remote-agent.ts';
import { Suspended } from '../agents/suspended.ts';
import { CONSENT_KINDS } from './approvals/consent.ts';
import { awaitingApproval, tellingOfFailure } from './approvals/notice.ts';
import { Broker } from './broker.ts';
import { completeEvent } from './complete.ts';
import type { Gate } from './gate.ts';
import { forLosses, precautionsFor } from './losses.ts';
import { narrowGrant } from './narrow-grant.ts';
import { reported } from './reported.ts';
import { followUp } from './sequels/index.ts';
import type { Toolbox } from './tools/toolbox.ts';

interface Parts {
  setup: Setup;
  keyring: Keyring;
  state: State;
  index: Index;
  journal: Journal;
  agents: Agents;
  toolbox: Toolbox;
  pauses: Pauses;
  spending: Spending;
}

const USUAL_RETRIES = 5;

/** Gives each routed event to its agent, and turns the answer into a report with replies to deliver. */
export class Runner implements Worker {
  constructor(
    private readonly parts: Parts,
    private readonly gate: Gate,
    private readonly term: Term,
  ) {}

  groupOf = ({ route }: TraceTask) => route;

  concurrency({ route, target }: TraceTask): number {
    const { setup, agents, pauses } = this.parts;
    // Its runs would wait for ever, and keep the journal from expiring, so they are let through to fail.
    if (!agents.isAdmitted(target)) return 1;
    if (!agents.isServing(target) || pauses.has(route)) return 0;
    return setup.route(route)?.concurrency ?? agents.termsOf(target).grant.limits.concurrency;
  }

  async perform(task: TraceTask, signal: AbortSignal, dueAt?: number): Promise<Entry> {
    const { setup, journal, agents } = this.parts;
    try {
      if (!agents.isAdmitted(task.target))
        throw new Refused(`the agent "${task.target}" is no longer in the config`);
      const records = await journal.read(task.trace, [...RUN_KINDS, 'call', ...CONSENT_KINDS]);
      const run = runRecordOf(records, task.route);
      const held = await this.gate.hold(task, run, signal);
      if (held) return held;

      // A resumed run gets the very same event, or its calls would not match the recorded ones.
      if (run.dispatch) return await this.#attempt(task, run, records, signal, dueAt);

      const completed = await completeEvent(setup, run.original, task.failures ?? 0, signal);
      return await this.#attempt(
        task,
        { ...run, ...packEvent(this.parts, completed) },
        records,
        signal,
        dueAt,
      );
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
    dueAt: number | undefined,
  ): Promise<Entry> {
    const { setup, agents, toolbox } = this.parts;
    const { event, outcomes } = run;
    const { declaration, grant: usual } = agents.termsOf(task.target);
    const grant = await narrowGrant(this.parts, usual, event);
    const broker = new Broker(this.parts, {
      event,
      earlier,
      dueAt,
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
        timeoutMs: setup.route(task.route)?.timeout ?? grant.limits.timeout_ms,
        ...precautionsFor(task),
        signal,
        call: broker.call,
      })
      .finally(() => broker.throwIfApprovedCallWasRefused())
      .then(
        (outcome) => reported(this.parts, task, run, { calls: broker.used, ...setup.redact(outcome) }),
        (error: unknown) =>
          error instanceof Suspended
            ? awaitingApproval(this.parts, task, run, error.request)
            : this.#afterAttempt(task, error, signal, broker),
      );
    const whole = await followUp(this.parts, step, { ...run, task, signal }, earlier);
    return tellingOfFailure(this.parts, task, run, {
      ...whole,
      records: [...broker.takeUnwritten(), ...whole.records],
    });
  }

  /** Only the agent's own failures use up the route's retries. */
  #afterAttempt(task: TraceTask, error: unknown, signal: AbortSignal, { outage }: Broker): Entry {
    const retries = this.parts.setup.route(task.route)?.retries ?? USUAL_RETRIES;
    if (error instanceof RunLost)
      return this.#failed(task, error, signal, forLosses(error.wasAlone, retries));
    if (error instanceof AgentAway) return this.#failed(task, error, signal, forADay);
    if (!outage || error instanceof Refused) return this.#failed(task, error, signal, forRetries(retries));
    const { retryAfterMs } = outage;
    return this.#failed(task, new Unavailable(messageOf(error), { retryAfterMs }), signal, forADay);
  }

  #failed(task: TraceTask, error: unknown, signal: AbortSignal, retryRule: RetryRule): Entry {
    // An attempt that this hub itself cut short is no failure: the task stays pending for the next leader.
    signal.throwIfAborted();
    return failed(task, error, retryRule, this.parts.setup.redact);
  }
}
