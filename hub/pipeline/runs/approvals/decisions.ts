import { NotFound, Refused } from '../../../../schemas/errors.ts';
import { now, ofKind, type RecordOf } from '../../../../schemas/records.ts';
import { noticesFor } from '../../../policy/notices.ts';
import type { Setup } from '../../../policy/setup.ts';
import { opening } from '../../../queue/holding.ts';
import { nextStep } from '../../../queue/steps.ts';
import type { Index } from '../../../store/index/index.ts';
import { refOf } from '../../../store/index/refs.ts';
import type { TraceTask } from '../../../store/index/tasks.ts';
import type { Entry, Journal } from '../../../store/journal/journal.ts';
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
    if (task && (await sees(task))) {
      const isOver =
        (await this.#expireIfDue(task)) || (await this.#withdrawIfStale(task, AbortSignal.timeout(FORGE_MS)));
      if (!isOver && (await this.#record(task, decision))) return task.trace;
    }
    throw await this.#whyNotWaiting(id, sees);
  }

  async expire(): Promise<void> {
    for (const task of this.parts.index.tasks.inState('waiting')) await this.#expireIfDue(task);
  }

  async withdrawStale(signal: AbortSignal): Promise<void> {
    for (const task of this.parts.index.tasks.inState('waiting')) await this.#withdrawIfStale(task, signal);
  }

  async #expireIfDue(task: TraceTask): Promise<boolean> {
    const isDue = (task.due ?? 0) <= this.parts.journal.clock.now();
    if (isDue) await this.#record(task, { decision: 'expired', user: 'signalbox' });
    return isDue;
  }

  /** Returns whether this decision was the first. */
  async #record(task: TraceTask, decision: Decision): Promise<boolean> {
    const { route, key, tool } = await this.requestOf(task);
    const step = nextStep(task, { state: 'pending' }, [
      { kind: 'approval', time: now(), id: idOf(task), route, key, ...this.parts.setup.redact(decision) },
    ]);
    // After tests that waited, the report may be long in coming.
    const notices = tool === 'run_command' ? await this.#noticesFor(task) : [];
    return this.#end(task, opening(notices, step));
  }

  async #withdrawIfStale(task: TraceTask, signal: AbortSignal): Promise<boolean> {
    const why = await this.#staleness.whyStale(task, signal);
    if (!why) return false;
    const step = withdrawn(task, await this.requestOf(task), why);
    await this.#end(task, opening(await this.#noticesFor(task), step));
    return true;
  }

  /** The request's id goes on finding its trace. Returns whether this step was the first. */
  async #end(task: TraceTask, step: Entry): Promise<boolean> {
    const refs = [refOf(this.parts.keyring, 'decision', idOf(task))];
    return !(await this.parts.journal.appendAndIndex({ ...step, refs })).duplicate;
  }

  async #noticesFor(task: TraceTask) {
    return noticesFor(this.parts.setup, await this.runOf(task), task.step);
  }

  /** Whoever decides may be looking at a list from before the request ended. */
  async #whyNotWaiting(id: string, sees: Sees): Promise<Refused> {
    const { index, journal, keyring } = this.parts;
    const [found] = index.traces.find({ refs: [refOf(keyring, 'decision', id)], limit: 1 });
    const records = found ? await journal.read(found.trace, ['approval']) : [];
    const word = ofKind(records, 'approval').find((each) => each.id === id);
    const tasks = found ? index.tasks.ofTrace(found.trace) : [];
    const task = tasks.find(({ queue, route }) => queue === 'runs' && route === word?.route);
    if (!word || !task || !(await sees(task))) return new NotFound(`no approval ${id} is waiting`);

    if (word.decision === 'withdrawn')
      return new Refused(`approval ${id} was withdrawn, and nothing was done: ${word.note}`);
    return new NotFound(
      word.decision === 'expired'
        ? `approval ${id} has expired, and nothing was done`
        : `approval ${id} was already ${word.decision} by ${word.user}`,
    );
  }
}
