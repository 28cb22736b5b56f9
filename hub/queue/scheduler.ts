import type { Logger } from 'pino';
import { Refused } from '../../schemas/errors.ts';
import { fired } from '../basics/pause.ts';
import type { Queue } from '../store/format/label.ts';
import type { Index } from '../store/index/index.ts';
import { quotaOf, type TraceTask } from '../store/index/tasks.ts';
import type { Entry, Journal } from '../store/journal/journal.ts';
import { Backlog, keyOf, type Lane } from './backlog.ts';
import type { Term } from './ownership/term.ts';
import type { Slots } from './slots.ts';

const REQUEUE_MS = 1000;
const CANCELLED = new Refused('the work was cancelled');

export interface Worker {
  /** On one hub, tasks of one group share a limit of concurrency, and its routes and projects take turns. */
  groupOf(task: TraceTask): string;
  /** How many of the group may be in hand. Zero leaves them waiting, until the slots are woken. */
  concurrency(task: TraceTask): number;
  /** Returns the task's next step. If it throws instead, the task stays as it is and comes up again. */
  perform(task: TraceTask, signal: AbortSignal, dueAt?: number): Promise<Entry>;
}

/** Hands one project's pending tasks to its workers, for one term. It stores nothing: a task ends only by a journalled step. */
export class Scheduler {
  readonly #backlog: Backlog;
  readonly #inHand = new Map<Promise<void>, { key: string; controller: AbortController }>();

  constructor(
    private readonly parts: { index: Index; journal: Journal; slots: Slots; log: Logger },
    private readonly project: string | undefined,
    private readonly workers: Record<Queue, Worker>,
    private readonly term: Term,
  ) {
    this.#backlog = new Backlog(parts.index.tasks, (lane) => {
      const { queue } = lane.sample;
      const group = `${queue} ${workers[queue].groupOf(lane.sample)}`;
      parts.slots.enter(group, lane, (busy) => this.#startNext(lane, busy));
    });
  }

  async run(): Promise<void> {
    const { index } = this.parts;
    const { ending, over } = this.term;
    over.addEventListener('abort', () => {
      for (const { controller } of this.#inHand.values()) controller.abort(over.reason);
    });
    if (!index.whyUnusable) this.#readIndex();
    index.on('task', this.#update).on('recovery', this.#readIndex);

    await fired(ending);
    await Promise.all(this.#inHand.keys());
    index.off('task', this.#update).off('recovery', this.#readIndex);
    this.#backlog.close();
  }

  readonly #readIndex = (): void => {
    for (const task of this.#backlog.overtaken()) this.#update(task);
    for (const first of this.parts.index.tasks.heads({ project: this.project })) this.#backlog.look(first);
  };

  readonly #update = (task: TraceTask): void => {
    if (task.project !== this.project) return;
    this.#backlog.update(task);
    if (task.state !== 'skipped') return;
    for (const { key, controller } of this.#inHand.values())
      if (key === keyOf(task)) controller.abort(CANCELLED);
  };

  #startNext(lane: Lane, busy: number): Promise<void> | 'full' | 'idle' {
    if (this.term.ending.aborted || this.parts.index.whyUnusable) return 'idle';
    const task = this.#backlog.peek(lane);
    if (!task) return 'idle';
    if (busy >= this.workers[task.queue].concurrency(task)) return 'full';

    lane.ready.shift();
    const controller = new AbortController();
    const work = this.#perform(task, controller.signal).finally(() => this.#inHand.delete(work));
    this.#inHand.set(work, { key: keyOf(task), controller });
    return work;
  }

  async #perform(task: TraceTask, signal: AbortSignal): Promise<void> {
    const { journal, log } = this.parts;
    try {
      const step = await this.workers[task.queue].perform(task, signal, this.#backlog.dueAt(task));
      // A task that a person or an erasure has ended meanwhile takes no further step.
      if (!this.#backlog.isCurrent(task)) return;
      const [next] = step.tasks ?? [];
      // The quota is used up for all that wait behind this one too, and none of them need say so again.
      if (next?.due && quotaOf(task) && quotaOf(next) === quotaOf(task))
        return this.#backlog.sleep(task, next.due - Date.now());
      await journal.append(step);
      logStep(log, task, step);
    } catch (err) {
      if (signal.aborted) return;
      log.warn(
        { trace_id: task.trace, task: task.name, err },
        'A step could not be recorded, and will be taken again',
      );
      setTimeout(() => this.#backlog.putBack(task), REQUEUE_MS).unref();
    }
  }
}

/** Reasons can quote a payload, so they stay in the trace. */
function logStep(log: Logger, task: TraceTask, { tasks }: Entry): void {
  const fields = { trace_id: task.trace, task: task.name };
  const next = tasks?.[0];
  if (next?.state === 'dead') log.error(fields, 'Gave up; see "signalbox dead-letters list"');
  else if ((next?.failures ?? 0) > (task.failures ?? 0)) log.warn(fields, 'Failed, and will be retried');
  else log.debug({ state: next?.state, ...fields }, 'Took a step');
}
