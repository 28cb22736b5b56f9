import { LRUCache } from 'lru-cache';
import { Refused, Unavailable } from '../../../../schemas/errors.ts';
import { now, type RecordOf } from '../../../../schemas/records.ts';
import { latestRuns } from '../../../policy/order/series.ts';
import type { Setup } from '../../../policy/setup.ts';
import { skipped } from '../../../queue/steps.ts';
import type { Index } from '../../../store/index/index.ts';
import type { TraceTask } from '../../../store/index/tasks.ts';
import type { Entry, Journal } from '../../../store/journal/journal.ts';
import { runRecordOf } from '../../../store/journal/run-record.ts';
import type { Keyring } from '../../../store/keys/keyring.ts';
import type { Agents } from '../../agents/agents.ts';
import { isSuperseded } from '../superseded.ts';
import { idOf } from './request.ts';

interface Parts {
  setup: Setup;
  keyring: Keyring;
  index: Index;
  journal: Journal;
  agents: Agents;
}

const ASK_AGAIN_MS = 10 * 60_000;

/** Finds the requests that a later event has made pointless. One that a person asked for is in no series, and stays. */
export class Staleness {
  /** For each waiting run, the last rival that was not shown to supersede it, so that the forge is seldom asked. */
  readonly #outlasted = new LRUCache<string, string>({ max: 10_000, ttl: ASK_AGAIN_MS });

  constructor(private readonly parts: Parts) {}

  async whyStale(task: TraceTask, signal: AbortSignal): Promise<string | undefined> {
    if (task.series === undefined) return undefined;
    const { parts } = this;
    const records = await parts.journal.read(task.trace, ['event', 'routing']);
    const { route, original: event } = runRecordOf(records, task.route);
    const [rival] = route.unlimited ? [] : latestRuns(parts, event);
    const key = `${task.trace} ${task.name}`;
    if (!rival || this.#outlasted.get(key) === rival.trace) return undefined;
    const isStale = await isSuperseded(parts, { task, event }, rival, signal).catch((error: unknown) => {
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
    id: idOf(task),
    route,
    key,
    decision: 'withdrawn',
    user: 'signalbox',
    note: why,
  });
  return step;
}
