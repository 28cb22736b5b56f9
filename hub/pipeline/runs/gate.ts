import { limitsOf } from '../../../schemas/config/limits.ts';
import { type AlertGroup, traitsOf } from '../../basics/event-types.ts';
import { HOUR, type Quotas, TEN_MINUTES } from '../../policy/limits/quotas.ts';
import type { Setup } from '../../policy/setup.ts';
import { countedAt, heldBack, isHeld, opening } from '../../queue/holding.ts';
import { skipped } from '../../queue/steps.ts';
import { joinStorm } from '../../queue/storm-tasks.ts';
import type { Task } from '../../store/format/label.ts';
import type { Index } from '../../store/index/index.ts';
import type { TraceTask } from '../../store/index/tasks.ts';
import type { Entry, Journal } from '../../store/journal/journal.ts';
import type { RunRecord } from '../../store/journal/run-record.ts';
import type { Keyring } from '../../store/keys/keyring.ts';
import { isSuperseded } from './superseded.ts';
import { uploadRepeatedBy } from './uploaded.ts';

interface Parts {
  setup: Setup;
  keyring: Keyring;
  index: Index;
  journal: Journal;
}

const NAMES_KEPT_APART = 30;
const LEAST_WAIT_MS = 30_000;

interface HeldAlert {
  task: TraceTask;
  /** The replies that will name it. */
  naming: Task[];
}

/** Holds back the runs that would only make noise. Each method gives the task's next step, or nothing to let it run. */
export class Gate {
  /** For each storm, its latest event: the one that will be analysed when the limit allows. */
  readonly #stormEnds = new Map<string, HeldAlert>();

  constructor(
    private readonly parts: Parts,
    private readonly quotas: Quotas,
  ) {}

  async hold(task: TraceTask, run: RunRecord, signal: AbortSignal): Promise<Entry | undefined> {
    for (const [storm, { task: end }] of this.#stormEnds) {
      if (end.trace === task.trace && end.name === task.name) this.#stormEnds.delete(storm);
    }
    // What a person has approved is carried out, whatever has come since.
    if (run.route.unlimited || run.isApproved) return undefined;
    const upload = await uploadRepeatedBy(this.parts, task, run.original);
    if (upload) return skipped(task, `this build is analysed from its upload, in trace ${upload}`);
    return (await this.#superseded(task, run, signal)) ?? this.#overLimit(task, run);
  }

  async #superseded(task: TraceTask, { original: event }: RunRecord, signal: AbortSignal) {
    const [latest] = task.series === undefined ? [] : this.parts.index.tasks.ofSeries(task.series, 1);
    return latest && (await isSuperseded(this.parts, { task, event }, latest, signal))
      ? skipped(task, `superseded by trace ${latest.trace}`)
      : undefined;
  }

  async #overLimit(task: TraceTask, run: RunRecord): Promise<Entry | undefined> {
    const time = countedAt(this.parts, task);
    if (time === undefined) return undefined;
    const { group } = traitsOf(run.original);
    if (group && !this.#hasOwnThread(task, group)) return this.#inStorm(task, run, group, time);

    const limits = limitsOf(this.parts.setup.project(task.project));
    const setting = run.route.revises ? 'proofsPerHour' : 'runsPerHour';
    const full = await this.quotas.take(
      time,
      group
        ? { of: ['group', task.series ?? ''], limit: limits.analysesPerGroup, windowMs: TEN_MINUTES }
        : { of: ['runs', ...this.#scopeOf(task)], limit: limits[setting], windowMs: HOUR },
    );
    if (!full) return undefined;
    return group
      ? heldBack(task, 'limits.analysesPerGroup is reached', full.until)
      : heldBack(task, `limits.${setting} is reached`, full.until, 'runs');
  }

  /** Such a group is never coalesced: its ticket must learn that it was resolved, even while it is still being written. */
  #hasOwnThread({ series, trace }: TraceTask, { status }: AlertGroup): boolean {
    if (series === undefined) return false;
    const { tasks } = this.parts.index;
    const isUnderWay = (each: TraceTask) => each.trace !== trace && each.state !== 'skipped' && !isHeld(each);
    return tasks.hasDone(series) || (status === 'resolved' && tasks.ofSeries(series, 10).some(isUnderWay));
  }

  #scopeOf({ route, project }: TraceTask): string[] {
    const { names } = this.parts.setup;
    return [names.idOf('routes', route), names.idOf('projects', project)];
  }

  async #inStorm(task: TraceTask, run: RunRecord, { status, labels }: AlertGroup, time: number) {
    const limits = limitsOf(this.parts.setup.project(task.project));
    const scope = ['storm', ...this.#scopeOf(task), status];
    const quota = (setting: 'analysesPerProject' | 'analysesPerAlert', of: string[]) => ({
      setting,
      of,
      limit: limits[setting],
      windowMs: TEN_MINUTES,
    });
    const full = await this.quotas.take(
      time,
      quota('analysesPerProject', scope),
      quota('analysesPerAlert', [...scope, labels.alertname ?? '']),
    );
    if (!full) return undefined;

    const cause = `limits.${full.quota.setting} is reached`;
    // In a backlog the window is long over, and the storm's later alerts are still to come.
    const until = Math.max(full.until, Date.now() + LEAST_WAIT_MS);
    const isUnnamed = status === 'firing' && !isHeld(task);
    const naming = isUnnamed ? joinStorm(this.parts, run, [...scope, String(full.window)]) : [];
    return this.#coalesce({ task, naming }, this.#stormOf(scope, labels.alertname ?? ''), cause, until);
  }

  /** Each alert name keeps a last alert of its own, so that noise cannot swallow an outage, up to a number of names. */
  #stormOf(scope: string[], alertname: string): string {
    const shared = JSON.stringify(scope);
    const own = `${shared} ${alertname}`;
    const names = [...this.#stormEnds.keys()].filter((storm) => storm.startsWith(shared)).length;
    return this.#stormEnds.has(own) || names < NAMES_KEPT_APART ? own : shared;
  }

  async #coalesce({ task, naming }: HeldAlert, storm: string, cause: string, until: number): Promise<Entry> {
    const end = this.#stormEnds.get(storm);
    const arrivalOf = ({ trace }: TraceTask) => this.parts.index.traces.get(trace)?.sequence ?? 0;
    if (end && arrivalOf(end.task) > arrivalOf(task))
      return opening(naming, skipped(task, `${cause}; coalesced into trace ${end.task.trace}`));

    this.#stormEnds.set(storm, { task: { ...task, step: task.step + 1 }, naming });
    // This can overtake the step that held that alert back, which is then never written. So it opens the same replies.
    const reason = `${cause}; coalesced into trace ${task.trace}`;
    if (end) await this.parts.journal.append(opening(end.naming, skipped(end.task, reason)));
    return opening(naming, heldBack(task, `${cause}; the storm's last alert will be analysed`, until));
  }
}
