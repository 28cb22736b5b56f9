import { LRUCache } from 'lru-cache';
import { Refused } from '../../../schemas/errors.ts';
import type { Alert } from '../../../schemas/events.ts';
import { now } from '../../../schemas/records.ts';
import { Turns } from '../../basics/turns.ts';
import { eventOf, latestRuns } from '../../policy/order/series.ts';
import type { Setup } from '../../policy/setup.ts';
import { skipped } from '../../queue/steps.ts';
import type { Index } from '../../store/index/index.ts';
import type { TraceTask } from '../../store/index/tasks.ts';
import type { Entry, Journal } from '../../store/journal/journal.ts';
import { runRecordOf } from '../../store/journal/run-record.ts';
import type { Keyring } from '../../store/keys/keyring.ts';
import type { Agents } from '../agents/agents.ts';
import type { Outgoing } from './outgoing.ts';
import { stormReport } from './storm-report.ts';

interface Parts {
  setup: Setup;
  keyring: Keyring;
  index: Index;
  journal: Journal;
  agents: Agents;
}

const READ_AT_ONCE = 32;

/**
 * Keeps one reply for each storm and destination, which names every alert that a limit kept from its agent. Each such
 * alert has a task to see to that, and one task's delivery does for all that it names.
 */
export class Storms {
  readonly #turns = new Turns();
  /** For each storm, the trace that last delivered its reply, and those that the reply took in. */
  readonly #told = new LRUCache<string, { by: string; traces: Set<string> }>({ max: 100 });

  constructor(private readonly parts: Parts) {}

  tell(task: TraceTask, storm: string, signal: AbortSignal, deliver: (outgoing: Outgoing) => Promise<Entry>) {
    return this.#turns.take(storm, async () => {
      const teller = this.#otherTeller(task, storm);
      if (teller) return skipped(task, `the storm's reply, in trace ${teller}, takes this alert in`);

      const traces = this.#tracesOf(storm);
      const step = await deliver(await this.outgoingOf(task, storm, signal));
      if (step.tasks?.[0]?.state === 'done') this.#told.set(storm, { by: task.trace, traces });
      return step;
    });
  }

  async outgoingOf(task: TraceTask, storm: string, signal: AbortSignal): Promise<Outgoing> {
    const run = runRecordOf(await this.parts.journal.read(task.trace, ['event', 'routing']), task.route);
    if (run.event.type !== 'incident_analysis') throw new Refused('only alerts make a storm');
    const { event, report } = stormReport(run.event, await this.#firingIn(storm));
    const { id: route, agent } = run.route;
    return {
      task,
      connection: task.target,
      address: { kind: 'topic', key: `storm ${storm}` },
      signal,
      run: {
        ...run,
        event,
        report: {
          kind: 'report',
          time: now(),
          route,
          agent,
          version: '',
          report,
          calls: [],
          destinations: [],
        },
      },
    };
  }

  /** Leaving it to a later task that is not yet due would put a long storm's reply off for ever. */
  #otherTeller(task: TraceTask, storm: string): string | undefined {
    const told = this.#told.get(storm);
    if (told?.traces.has(task.trace) && told.by !== task.trace) return told.by;
    const [last] = this.parts.index.tasks.ofSeries(storm, 1);
    if (last?.state !== 'pending' || last.trace === task.trace) return undefined;
    return task.step > 0 || last.step > 0 || (last.due ?? 0) <= Date.now() ? last.trace : undefined;
  }

  /** Newest first. */
  #tracesOf(storm: string): Set<string> {
    return new Set(this.parts.index.tasks.ofSeries(storm).map(({ trace }) => trace));
  }

  async #firingIn(storm: string): Promise<Alert[]> {
    const { parts } = this;
    const traces = [...this.#tracesOf(storm)];
    const groups = new Map<string, { order: number; alerts: Alert[] }>();
    for (let start = 0; start < traces.length; start += READ_AT_ONCE) {
      const batch = traces.slice(start, start + READ_AT_ONCE);
      for (const event of await Promise.all(batch.map((trace) => eventOf(parts, trace)))) {
        if (event?.type !== 'incident_analysis') continue;
        const { key = event.trace_id, order = 0 } = event.series ?? {};
        if (order <= (groups.get(key)?.order ?? -1)) continue;
        // A group's end may have come just before it joined the storm.
        const [latest] = latestRuns(parts, event);
        const isOver = latest && parts.index.traces.get(latest.trace)?.status === 'resolved';
        groups.set(key, { order, alerts: isOver ? [] : event.alerts });
      }
    }
    return [...groups.values()]
      .reverse()
      .flatMap(({ alerts }) => alerts.filter(({ status }) => status === 'firing'));
  }
}
