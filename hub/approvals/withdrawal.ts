import { LRUCache } from 'lru-cache';
import { Refused, Unavailable } from '../../schemas/errors.ts';
import { now, type RecordOf } from '../../schemas/records.ts';
import type { Core } from '../core.ts';
import type { TraceTask } from '../index/tasks.ts';
import type { Entry } from '../journal/journal.ts';
import { latestRuns } from '../order/series.ts';
import { isSuperseded } from '../order/superseded.ts';
import { runRecordOf } from '../runs/run-record.ts';
import { skipped } from '../work/steps.ts';

const ASK_AGAIN_MS = 10 * 60_000;

/** Finds the requests that a later event has made pointless. One that a person asked for is in no series, and stays. */
export class Staleness {
  /** For each waiting run, the last rival that was not shown to supersede it, so that the forge is seldom asked. */
  readonly #outlasted = new LRUCache<string, string>({ max: 10_000, ttl: ASK_AGAIN_MS });

  constructor(private readonly core: Core) {}

  async whyStale(task: TraceTask, signal: AbortSignal): Promise<string | undefined> {
    if (task.series === undefined) return undefined;
    const { core } = this;
    const records = await core.journal.read(task.trace, ['event', 'routing']);
    const { route, original: event } = runRecordOf(records, task.route);
    const [rival] = route.unlimited ? [] : latestRuns(core, event);
    const key = `${task.trace} ${task.name}`;
    if (!rival || this.#outlasted.get(key) === rival.trace) return undefined;
    const isStale = await isSuperseded(core, { task, event }, rival, signal).catch((error: unknown) => {
      // While the forge cannot say which build is newer, the request stays.
      if (error instanceof Unavailable || error instanceof Refused) return false;
      throw error;
    });
    if (isStale) return `superseded by trace ${rival.trace}`;
    this.#outlasted.set(key, rival.trace);
    return undefined;
  }
}

/** The entry that ends a waiting run, with no call made. */
export function withdrawn(task: TraceTask, { route, key }: RecordOf<'approval_request'>, why: string): Entry {
  const step = skipped({ ...task, ended: 'withdrawn' }, `the request for approval was withdrawn: ${why}`);
  step.records.unshift({
    kind: 'approval',
    time: now(),
    route,
    key,
    decision: 'withdrawn',
    user: 'signalbox',
    note: why,
  });
  return step;
}
