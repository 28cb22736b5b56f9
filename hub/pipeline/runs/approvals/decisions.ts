import { NotFound, Refused } from '../../../../schemas/errors.ts';
import { now, ofKind, type RecordOf } from '../../../../schemas/records.ts';
import { noticesFor } from '../../../policy/notices.ts';
import type { Setup } from '../../../policy/setup.ts';
import { opening } from '../../../queue/holding.ts';
import { nextStep } from '../../../queue/steps.ts';
import type { Index } from '../../../store/index/index.ts';
import type { TraceTask } from '../../../store/index/tasks.ts';
import type { Journal } from '../../../store/journal/journal.ts';
import { type RunRecord, runRecordOf } from '../../../store/journal/run-record.ts';
import type { Keyring } from '../../../store/keys/keyring.ts';
import type { Agents } from '../../agents/agents.ts';
import { idOf } from './request.ts';
import { Staleness, withdrawn } from './withdrawal.ts';

interface Parts {
  setup: Setup;
  keyring: Keyring;
  index: Index;
  journal: Journal;
  agents: Agents;
}

type Decision = Pick<RecordOf<'approval'>, 'decision' | 'user' | 'note'>;

/** Whether the one who decides may know of this task. */
type Sees = (task: TraceTask) => boolean | Promise<boolean>;

const FORGE_MS = 30_000;
const WITHDRAWALS_RECALLED = 200;

/** A run that waits for a person holds nothing in memory. The decision dispatches it again. */
export class Decisions {
  readonly #staleness: Staleness;

  constructor(private readonly parts: Parts) {
    this.#staleness = new Staleness(parts);
  }

  async requestOf({ trace, route }: TraceTask): Promise<RecordOf<'approval_request'>> {
    const records = await this.parts.journal.read(trace, ['approval_request']);
    const request = ofKind(records, 'approval_request').findLast((each) => each.route === route);
    if (!request) throw new NotFound('the request is no longer in the journal');
    return request;
  }

  async runOf({ trace, route }: TraceTask): Promise<RunRecord> {
    return runRecordOf(await this.parts.journal.read(trace, ['event', 'routing', 'dispatch']), route);
  }

  /** A person's word on the request with this id. Gives its trace. */
  async decide(id: string, decision: Decision, sees: Sees): Promise<string> {
    const { journal, index } = this.parts;
    await journal.caughtUp();
    const task = index.tasks.inState('waiting').find((each) => idOf(each) === id);
    const isOpen = task && (await sees(task)) && !this.#isExpired(task);
    if (!isOpen || (await this.#withdrawIfStale(task, AbortSignal.timeout(FORGE_MS))))
      throw await this.#whyNotWaiting(id, sees);
    if (!(await this.#record(task, decision))) throw new Refused('someone else has just decided it');
    return task.trace;
  }

  async expire(): Promise<void> {
    for (const task of this.parts.index.tasks.inState('waiting'))
      if (this.#isExpired(task)) await this.#record(task, { decision: 'expired', user: 'signalbox' });
  }

  async withdrawStale(signal: AbortSignal): Promise<void> {
    for (const task of this.parts.index.tasks.inState('waiting')) await this.#withdrawIfStale(task, signal);
  }

  #isExpired({ due = 0 }: TraceTask): boolean {
    return due <= this.parts.journal.clock.now();
  }

  /** Returns whether this decision was the first. */
  async #record(task: TraceTask, decision: Decision): Promise<boolean> {
    const { route, key, tool } = await this.requestOf(task);
    const step = nextStep(task, { state: 'pending' }, [
      { kind: 'approval', time: now(), route, key, ...decision },
    ]);
    // After tests that waited, the report may be long in coming.
    const notices = tool === 'run_command' ? await this.#noticesFor(task) : [];
    return !(await this.parts.journal.appendAndIndex(opening(notices, step))).duplicate;
  }

  async #withdrawIfStale(task: TraceTask, signal: AbortSignal): Promise<boolean> {
    const why = await this.#staleness.whyStale(task, signal);
    if (!why) return false;
    const step = withdrawn(task, await this.requestOf(task), why);
    await this.parts.journal.appendAndIndex(opening(await this.#noticesFor(task), step));
    return true;
  }

  async #noticesFor(task: TraceTask) {
    return noticesFor(this.parts.setup, await this.runOf(task), task.step);
  }

  /** Whoever decides may be looking at a list from before the request was withdrawn. */
  async #whyNotWaiting(id: string, sees: Sees): Promise<Refused> {
    const { index, journal } = this.parts;
    const task = index.traces
      .find({ outcome: 'withdrawn', limit: WITHDRAWALS_RECALLED })
      .flatMap(({ trace }) => index.tasks.ofTrace(trace))
      .find((each) => each.ended === 'withdrawn' && idOf({ ...each, step: each.step - 1 }) === id);
    if (!task || !(await sees(task)))
      return new NotFound(
        `no approval ${id} is waiting; it may have been decided or withdrawn, or have expired`,
      );
    const records = ofKind(await journal.read(task.trace, ['approval']), 'approval');
    const why = records.findLast(({ route }) => route === task.route)?.note;
    return new Refused(`approval ${id} was withdrawn, and nothing was done: ${why}`);
  }
}
