import { randomUUID } from 'node:crypto';
import type { Logger } from 'pino';
import type { Project } from '../../../schemas/config/project.ts';
import { Refused, Unavailable } from '../../../schemas/errors.ts';
import type { DraftEvent } from '../../../schemas/events.ts';
import { ofKind } from '../../../schemas/records.ts';
import { describeRecord } from '../../../text/describe.ts';
import type { Agents } from '../../pipeline/agents/agents.ts';
import { accept } from '../../pipeline/intake/accept.ts';
import type { Setup } from '../../policy/setup.ts';
import { skipped } from '../../queue/steps.ts';
import type { Index } from '../../store/index/index.ts';
import type { TraceTask } from '../../store/index/tasks.ts';
import { actionRecord } from '../../store/journal/actions.ts';
import type { Journal } from '../../store/journal/journal.ts';
import type { Keyring } from '../../store/keys/keyring.ts';
import type { Caller } from './tool.ts';

interface Parts {
  setup: Setup;
  log: Logger;
  keyring: Keyring;
  index: Index;
  journal: Journal;
  agents: Agents;
}

/** Often enough to keep a client's timeout from running out. */
const PROGRESS_MS = 2000;

export interface Request {
  tool: string;
  agent: string;
  event: DraftEvent;
  project: Project | undefined;
  /** The trace whose event this repeats. */
  repeats?: string;
}

/** A person's call goes the way of any event, on whichever hub leads. Its report goes to the caller, and nowhere else. */
export class Requests {
  /** By trace. */
  readonly #watchers = new Map<string, (task: TraceTask) => void>();

  constructor(
    private readonly parts: Parts,
    private readonly closing: AbortSignal,
  ) {
    parts.index.on('task', (task) => this.#watchers.get(task.trace)?.(task));
    parts.index.on('recovery', () => {
      for (const [trace, onStep] of this.#watchers) parts.index.tasks.ofTrace(trace).forEach(onStep);
    });
  }

  async ask({ tool, agent, event, project, repeats }: Request, caller: Caller): Promise<object> {
    const { principal, signal, progress } = caller;
    const { agents, journal } = this.parts;
    if (!agents.isServing(agent)) progress(`Waiting for ${agent} to start`);
    await agents.summon(agent, signal);
    signal.throwIfAborted();

    const { trace_id } = await accept(this.parts, {
      identity: [randomUUID()],
      event,
      project,
      origin: actionRecord(principal, `call ${tool}`, repeats),
      routes: [{ id: `mcp.${agent}`, agent, reply: [], unlimited: true }],
    });
    const working = () => progress(`${agent} is working on trace ${trace_id}`);
    working();
    const ticks = setInterval(working, PROGRESS_MS);
    await this.#settled(trace_id, caller).finally(() => clearInterval(ticks));

    const records = await journal.read(trace_id, ['report', 'approval_request', 'dead_letter', 'skipped']);
    const [answer] = ofKind(records, 'report');
    if (answer) return { trace_id, ...answer.report };
    const last = records.at(-1);
    if (last?.kind !== 'approval_request')
      throw new Refused(
        `${agent} gave no report in trace ${trace_id}: ${last ? describeRecord(last) : 'it was erased'}`,
      );
    return {
      trace_id,
      title: describeRecord(last),
      verdict: 'waiting',
      summary:
        'A person decides in the console or with `signalbox approvals`. Then `get_trace` has the report.',
    };
  }

  /** Waits until the trace's run is no longer pending. If the caller gives up first, so does the run. */
  async #settled(trace: string, { signal, principal }: Caller): Promise<void> {
    const { index, journal } = this.parts;
    const { closing } = this;
    const current = () => index.tasks.ofTrace(trace)[0];
    let wake = () => {};
    await new Promise<void>((resolve) => {
      wake = resolve;
      const onStep = (task?: TraceTask) => task && task.state !== 'pending' && resolve();
      this.#watchers.set(trace, onStep);
      for (const each of [signal, closing]) each.addEventListener('abort', wake);
      if (signal.aborted || closing.aborted) resolve();
      onStep(current());
    });
    this.#watchers.delete(trace);
    closing.removeEventListener('abort', wake);
    if (closing.aborted) throw new Unavailable(`the hub is stopping; trace ${trace} will have the report`);
    if (!signal.aborted) return;

    await journal.caughtUp();
    for (let task = current(); task?.state === 'pending'; task = current())
      await journal.appendAndIndex(skipped(task, `cancelled by ${principal.name}`));
    signal.throwIfAborted();
  }
}
