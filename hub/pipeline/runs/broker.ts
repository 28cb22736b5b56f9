import { randomUUID } from 'node:crypto';
import { endOfTurn } from '../../../bus/turn.ts';
import { messageOf, Refused, Unavailable } from '../../../schemas/errors.ts';
import type { Event } from '../../../schemas/events.ts';
import { type CallAnswer, now, ofKind, type RecordOf, type TraceRecord } from '../../../schemas/records.ts';
import type { Spending } from '../../policy/limits/spending.ts';
import type { Setup } from '../../policy/setup.ts';
import type { Journal } from '../../store/journal/journal.ts';
import type { Keyring } from '../../store/keys/keyring.ts';
import { Suspended } from '../agents/suspended.ts';
import { consentTo } from './approvals/consent.ts';
import { CallKeys, relay } from './calls.ts';
import { proposalRefs } from './sequels/proposals.ts';
import type { Toolbox } from './tools/toolbox.ts';

interface Parts {
  setup: Setup;
  keyring: Keyring;
  journal: Journal;
  toolbox: Toolbox;
  spending: Spending;
}

export interface Attempt {
  event: Event;
  dispatch: RecordOf<'dispatch'>;
  /** The trace's calls, intents and approvals so far, of any route and attempt. */
  earlier: readonly TraceRecord[];
  dueAt?: number;
  /** Fails if another hub may have taken the run over. */
  assertHeld(): void;
}

interface Call {
  key: string;
  tool: string;
  args: unknown;
  signal: AbortSignal;
}

/** Serves one attempt's tool calls: granted, checked, redacted, and recorded before the agent sees the answer. */
export class Broker {
  /** The keys of the calls that the agent has made. */
  readonly used: string[] = [];
  /** Set if a call failed only because a service, or the journal, was away. */
  outage: { retryAfterMs?: number } | undefined;
  readonly #keys = new CallKeys();
  readonly #recorded = new Map<string, CallAnswer>();
  #unwritten: TraceRecord[];
  #approvedButRefused: Refused | undefined;
  #lastWrite: Promise<unknown> = Promise.resolve();
  #nextWrite: { records: TraceRecord[]; done: Promise<void> } | undefined;

  constructor(
    private readonly parts: Parts,
    private readonly attempt: Attempt,
  ) {
    const { dispatch, earlier } = attempt;
    this.#unwritten = [dispatch];
    for (const { route, version, tool, key, answer } of ofKind(earlier, 'call')) {
      const isLasting = !('error' in answer) || answer.permanent;
      // A new version of the agent starts afresh, but what has been written stays written.
      const stillHolds = version === dispatch.version || parts.toolbox.contractOf(tool)?.writes;
      if (isLasting && stillHolds && route === dispatch.route) this.#recorded.set(key, answer);
    }
  }

  call = async (tool: string, args: unknown, signal: AbortSignal): Promise<unknown> => {
    const { route, version, grant } = this.attempt.dispatch;
    const { calls_per_run } = grant.limits;
    if (this.used.length >= calls_per_run) throw new Refused(`a run may make ${calls_per_run} calls`);
    const key = this.#keys.next(tool, args);
    this.used.push(key);

    const recorded = grant.supported.includes(tool) ? this.#recorded.get(key) : undefined;
    if (recorded) return relay(recorded);

    const time = now();
    const startedAt = performance.now();
    const answer = await this.#make({ key, tool, args, signal }).then(
      (result): CallAnswer => ({ result }),
      (error: unknown): CallAnswer => {
        if (error instanceof Suspended) throw error;
        if (error instanceof Unavailable && !signal.aborted) this.outage = error;
        const reason = this.parts.setup.redact(messageOf(error));
        if (!(error instanceof Refused && this.#isApprovedWrite(tool, key)))
          return { error: reason, permanent: error instanceof Refused };
        // Not recorded as lasting, so that a retry of the dead letter makes the call again.
        this.#approvedButRefused = new Refused(`${tool} was approved, but refused: ${reason}`);
        return { error: reason, permanent: false };
      },
    );
    const duration_ms = Math.round(performance.now() - startedAt);
    await this.#write({
      kind: 'call',
      time,
      route,
      version,
      key,
      tool,
      arguments: args,
      answer,
      duration_ms,
    });
    return relay(answer);
  };

  /** A person waits for that call to take effect, so the run ends as a dead letter, whatever the agent made of it. */
  throwIfApprovedCallWasRefused(): void {
    if (this.#approvedButRefused) throw this.#approvedButRefused;
  }

  /** The dispatch record travels with the attempt's first write, which spares a simple run a sync. */
  takeUnwritten(): TraceRecord[] {
    return this.#unwritten.splice(0);
  }

  async #make(call: Call): Promise<unknown> {
    const { setup, toolbox, spending } = this.parts;
    const { event, dispatch, dueAt } = this.attempt;
    const { key, tool, args, signal } = call;
    if (!dispatch.grant.supported.includes(tool)) {
      const withheld = dispatch.grant.unsupported.find(({ capability }) => capability === tool);
      throw new Refused(
        `${tool} was not granted: ${withheld?.reason ?? "it is not among the agent's needs"}`,
      );
    }

    const scope = { event, project: setup.project(event.project), signal, dueAt };
    this.#requireConsent(call, toolbox.whyApprove(tool, args, scope.project));
    if (toolbox.contractOf(tool)?.writes) {
      await this.#write({ kind: 'intent', time: now(), route: dispatch.route, key, tool });
      this.attempt.assertHeld();
    }
    if (tool === 'model')
      return spending.within(scope.project, () => toolbox.call(tool, setup.redact(args), scope));
    return toolbox.call(tool, args, scope);
  }

  #isApprovedWrite(tool: string, key: string): boolean {
    const { earlier, dispatch } = this.attempt;
    const last = ofKind(earlier, 'approval').findLast(
      (each) => each.route === dispatch.route && each.key === key,
    );
    return last?.decision === 'approved' && this.parts.toolbox.contractOf(tool)?.writes === true;
  }

  #requireConsent({ key, tool, args }: Call, reason: string | undefined): void {
    const { setup, toolbox } = this.parts;
    const { route } = this.attempt.dispatch;
    const contract = toolbox.contractOf(tool);
    const consent = consentTo({ route, key, tool, args, contract, reason }, this.attempt.earlier);
    if ('refused' in consent) throw new Refused(`${tool} needs approval, and ${consent.refused}`);
    if ('go' in consent) return;

    const expires = new Date(Date.now() + setup.config.approvalsExpireAfter).toISOString();
    throw new Suspended({
      kind: 'approval_request',
      time: now(),
      route,
      key,
      tool,
      arguments: args,
      reason: consent.ask,
      expires,
    });
  }

  /** Calls that end while a write is under way share the next one. */
  #write(record: TraceRecord): Promise<void> {
    if (!this.#nextWrite) {
      const records: TraceRecord[] = [];
      const done = this.#lastWrite.then(endOfTurn).then(() => {
        this.#nextWrite = undefined;
        return this.#append(records);
      });
      this.#nextWrite = { records, done };
      this.#lastWrite = done.catch(() => {});
    }
    this.#nextWrite.records.push(record);
    return this.#nextWrite.done;
  }

  async #append(records: TraceRecord[]): Promise<void> {
    const { trace_id: trace, project } = this.attempt.event;
    const unwritten = this.takeUnwritten();
    const refs = proposalRefs(this.parts.keyring, records);
    try {
      await this.parts.journal.append({
        stream: 'runs',
        trace,
        project,
        id: randomUUID(),
        ...(refs.length > 0 && { refs }),
        records: [...unwritten, ...records],
      });
    } catch (error) {
      this.#unwritten = unwritten.concat(this.#unwritten);
      this.outage ??= {};
      throw error;
    }
  }
}
