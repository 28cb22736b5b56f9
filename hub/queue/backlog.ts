import { Unavailable } from '../../schemas/errors.ts';
import { laneOf, type Tasks, type TraceTask, waitOf } from '../store/index/tasks.ts';

/** How many of a lane's tasks are in memory. The others are read from the index when their turn nears. */
const WINDOW = 64;

export const keyOf = ({ trace, name }: TraceTask): string => `${trace} ${name}`;

/** Pending tasks that are worked off in order: those of one project, route and target. */
export interface Lane {
  readonly name: string;
  /** Any of its tasks. */
  readonly sample: TraceTask;
  ready: TraceTask[];
  /** Whether the index may hold tasks that are due, and neither `ready` nor in hand. */
  hasMore: boolean;
  isAsleep: boolean;
  alarm?: { at: number; timer: NodeJS.Timeout };
}

/** One project's pending tasks. However many they are, it holds only the next few of each lane, and a timer. */
export class Backlog {
  /** The tasks that are ready or in hand, until the index shows their next step. Any other copy is stale. */
  readonly #known = new Map<string, { task: TraceTask; dueAt: number }>();
  readonly #lanes = new Map<string, Lane>();

  constructor(
    private readonly tasks: Tasks,
    private readonly onReady: (lane: Lane) => void,
  ) {}

  /** For a lane whose tasks it may have missed. */
  look(sample: TraceTask): void {
    const lane = this.#laneOf(sample);
    lane.hasMore = true;
    this.onReady(lane);
  }

  /** The later step of each task that has moved on unannounced, as while the index was being rebuilt. */
  overtaken(): TraceTask[] {
    return [...this.#known.values()].flatMap(({ task }) => {
      const latest = this.tasks.ofTrace(task.trace).find(({ name }) => name === task.name);
      return latest?.step === task.step ? [] : (latest ?? { ...task, state: 'skipped' });
    });
  }

  update(task: TraceTask): void {
    this.#known.delete(keyOf(task));
    if (task.state !== 'pending') return;
    const lane = this.#laneOf(task);
    const wait = waitOf(task);
    if (wait > 0) this.#lookAgainIn(wait, lane);
    else if (lane.hasMore || lane.ready.length >= WINDOW) lane.hasMore = true;
    else this.#admit(task, lane);
    this.onReady(lane);
  }

  isCurrent(task: TraceTask): boolean {
    return this.#known.get(keyOf(task))?.task === task;
  }

  /** By `performance.now()`, when it was found to be due. */
  dueAt(task: TraceTask): number | undefined {
    return this.#known.get(keyOf(task))?.dueAt;
  }

  /** The next task that is due. It stays first until the caller takes it from `ready`. */
  peek(lane: Lane): TraceTask | undefined {
    if (lane.isAsleep) return undefined;
    while (lane.ready[0] && !this.isCurrent(lane.ready[0])) lane.ready.shift();
    if (lane.ready.length === 0 && lane.hasMore) this.#refill(lane);
    return lane.ready[0];
  }

  /** Puts a task that was in hand at the end of its lane. */
  putBack(task: TraceTask): void {
    const lane = this.#laneOf(task);
    lane.ready.push(task);
    this.onReady(lane);
  }

  /** Puts it first again, and lets its whole lane wait. */
  sleep(task: TraceTask, ms: number): void {
    const lane = this.#laneOf(task);
    lane.ready.unshift(task);
    clearTimeout(lane.alarm?.timer);
    Object.assign(lane, { isAsleep: false, alarm: undefined });
    this.#lookAgainIn(ms, lane);
    lane.isAsleep = true;
  }

  close(): void {
    for (const { alarm } of this.#lanes.values()) clearTimeout(alarm?.timer);
  }

  #laneOf(sample: TraceTask): Lane {
    const name = laneOf(sample);
    const lane = this.#lanes.get(name) ?? { name, sample, ready: [], hasMore: false, isAsleep: false };
    this.#lanes.set(name, lane);
    return lane;
  }

  #admit(task: TraceTask, lane: Lane): void {
    this.#known.set(keyOf(task), { task, dueAt: performance.now() });
    lane.ready.push(task);
  }

  #refill(lane: Lane): void {
    try {
      const most = WINDOW + this.#known.size;
      const found = this.tasks.firstIn(lane.name, most);
      const later = found.find(({ waitMs }) => waitMs > 0);
      const due = found.filter(({ task, waitMs }) => waitMs <= 0 && !this.#known.has(keyOf(task)));
      lane.hasMore = due.length > WINDOW || (found.length === most && !later);
      if (later) this.#lookAgainIn(later.waitMs, lane);
      for (const { task } of due.slice(0, WINDOW)) this.#admit(task, lane);
    } catch (error) {
      // Every lane is looked at again when the index has recovered.
      if (!(error instanceof Unavailable)) throw error;
    }
  }

  #lookAgainIn(ms: number, lane: Lane): void {
    const at = performance.now() + ms;
    if (lane.isAsleep || (lane.alarm && lane.alarm.at <= at)) return;
    clearTimeout(lane.alarm?.timer);
    const timer = setTimeout(() => {
      Object.assign(lane, { isAsleep: false, alarm: undefined });
      this.look(lane.sample);
    }, ms);
    lane.alarm = { at, timer };
  }
}
