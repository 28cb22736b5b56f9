import { Refused } from '../../schemas/errors.ts';
import type { Core } from '../core.ts';
import type { TraceTask } from '../index/tasks.ts';
import type { Entry } from '../journal/journal.ts';
import type { Queue } from '../journal/label.ts';
import { Lanes } from './lanes.ts';
import type { Term } from './leadership.ts';
import { fired } from './pause.ts';

const REQUEUE_MS = 1000;
const CANCELLED = new Refused('the work was cancelled');

export interface Worker {
  queue: Queue;
  /** Tasks of one group share a limit of concurrency, and its routes and projects take turns. */
  groupOf(task: TraceTask): string;
  /** How many of the group may be in hand. Zero leaves them waiting, until `wake`. */
  concurrency(task: TraceTask): number;
  /** Returns the task's next step. If it throws instead, the task stays as it is and comes up again. */
  perform(task: TraceTask, signal: AbortSignal): Promise<Entry>;
}

const keyOf = ({ trace, name }: TraceTask) => `${trace} ${name}`;

/** Hands the journal's pending tasks to a worker, for one term. It stores nothing: a task ends only by a journalled step. */
export class Scheduler {
  /** The latest step of each pending task. Anything else that turns up in a lane is stale. */
  readonly #pending = new Map<string, TraceTask>();
  readonly #groups = new Map<string, { lanes: Lanes<TraceTask>; busy: number }>();
  readonly #inHand = new Map<TraceTask, { work: Promise<void>; controller: AbortController }>();
  readonly #timers = new Set<NodeJS.Timeout>();

  constructor(
    private readonly core: Pick<Core, 'index' | 'journal' | 'log'>,
    private readonly worker: Worker,
    private readonly term: Term,
  ) {}

  async run(): Promise<void> {
    const { index } = this.core;
    const { ending, over } = this.term;
    const onTask = (task: TraceTask) => this.#update(task);
    over.addEventListener('abort', () => {
      for (const { controller } of this.#inHand.values()) controller.abort(over.reason);
    });
    const readAll = () => this.#readAll();
    if (!index.whyUnusable) readAll();
    index.on('task', onTask).on('recovery', readAll);

    await fired(ending);
    index.off('task', onTask).off('recovery', readAll);
    await Promise.all([...this.#inHand.values()].map(({ work }) => work));
    for (const timer of this.#timers) clearTimeout(timer);
  }

  /** Call when `concurrency` may have grown. */
  wake(): void {
    for (const name of this.#groups.keys()) this.#fill(name);
  }

  /** Takes the index's word for what is pending, and leaves alone what has not changed. */
  #readAll(): void {
    const pending = new Map(this.core.index.tasks.inState('pending').map((task) => [keyOf(task), task]));
    for (const [key, task] of this.#pending)
      if (!pending.has(key)) this.#update({ ...task, state: 'skipped' });
    for (const [key, task] of pending) if (this.#pending.get(key)?.step !== task.step) this.#update(task);
    this.wake();
  }

  #update(task: TraceTask): void {
    if (task.queue !== this.worker.queue) return;
    if (task.state === 'pending') {
      this.#pending.set(keyOf(task), task);
      // Never longer than its step asked for, though the clock has been put back since.
      this.#enqueue(task, (task.due ?? 0) - Math.max(Date.now(), task.time));
    } else {
      const earlier = this.#pending.get(keyOf(task));
      this.#pending.delete(keyOf(task));
      if (earlier && task.state === 'skipped') this.#inHand.get(earlier)?.controller.abort(CANCELLED);
    }
  }

  #enqueue(task: TraceTask, delayMs: number): void {
    if (delayMs > 0) {
      const timer = setTimeout(() => {
        this.#timers.delete(timer);
        this.#enqueue(task, 0);
      }, delayMs);
      this.#timers.add(timer);
      return;
    }
    const name = this.worker.groupOf(task);
    const group = this.#groups.get(name) ?? { lanes: new Lanes(), busy: 0 };
    this.#groups.set(name, group);
    group.lanes.add(`${task.route} ${task.project}`, task);
    this.#fill(name);
  }

  #fill(name: string): void {
    const group = this.#groups.get(name);
    while (group && !this.term.ending.aborted && !this.core.index.whyUnusable) {
      const task = group.lanes.take((first) => group.busy < this.worker.concurrency(first));
      if (!task) return;
      if (this.#pending.get(keyOf(task)) !== task) continue;

      group.busy++;
      const controller = new AbortController();
      const work = this.#perform(task, controller.signal).finally(() => {
        this.#inHand.delete(task);
        group.busy--;
        this.#fill(name);
      });
      this.#inHand.set(task, { work, controller });
    }
  }

  async #perform(task: TraceTask, signal: AbortSignal): Promise<void> {
    const { journal, log } = this.core;
    try {
      const step = await this.worker.perform(task, signal);
      // A task that a person or an erasure has ended meanwhile takes no further step.
      if (this.#pending.get(keyOf(task)) !== task) return;
      await journal.append(step);
      logStep(log, task, step);
    } catch (err) {
      if (signal.aborted) return;
      log.warn(
        { trace_id: task.trace, task: task.name, err },
        'A step could not be recorded, and will be taken again',
      );
      this.#enqueue(task, REQUEUE_MS);
    }
  }
}

/** Reasons can quote a payload, so they stay in the trace. */
function logStep(log: Core['log'], task: TraceTask, { tasks }: Entry): void {
  const fields = { trace_id: task.trace, task: task.name };
  const next = tasks?.[0];
  if (next?.state === 'dead') log.error(fields, 'Gave up; see "signalbox dead-letters list"');
  else if ((next?.failures ?? 0) > (task.failures ?? 0)) log.warn(fields, 'Failed, and will be retried');
  else log.debug({ state: next?.state, ...fields }, 'Took a step');
}
