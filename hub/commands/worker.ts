import type { Project } from '../../schemas/config/project.ts';
import { Refused } from '../../schemas/errors.ts';
import { type Destination, now, ofKind } from '../../schemas/records.ts';
import type { Core } from '../core.ts';
import { agentsOnRequest, handOver } from '../fix/hand-over.ts';
import type { TraceTask } from '../index/tasks.ts';
import type { Entry } from '../journal/journal.ts';
import { mutedThreads } from '../limits/mutes.ts';
import { allowedCommits } from '../limits/strangers.ts';
import type { Place } from '../order/newer.ts';
import type { Worker } from '../work/scheduler.ts';
import { failed, forADay, nextStep, skipped } from '../work/steps.ts';
import { eventBehind } from './thread-event.ts';

interface Order {
  trace: string;
  user: string;
  argument: string;
  thread: Destination;
  place: Place;
  project: Project | undefined;
  signal: AbortSignal;
}

/** Says what it did, or why it did nothing. */
type Obey = (core: Core, order: Order) => Promise<{ done: string } | { declined: string }>;

const setMuted =
  (isMuted: boolean): Obey =>
  async (core, { thread, place }) => {
    if (!(await mutedThreads(core).set(thread, isMuted, place)))
      return { declined: 'a later mute or unmute has been obeyed already' };
    return { done: isMuted ? 'muted the thread' : 'unmuted the thread' };
  };

const COMMANDS: Record<string, Obey> = {
  '/signalbox mute': setMuted(true),
  '/signalbox unmute': setMuted(false),
  async '/signalbox allow'(core, { argument, project, thread: { connection, address }, signal }) {
    if (address.kind !== 'pull_request')
      return { declined: 'only a maintainer allows a commit, in its pull request' };
    // A stranger can make a commit that begins like an innocent one.
    const commit = argument.toLowerCase().match(/^([0-9a-f]{40}|[0-9a-f]{64})\b/)?.[1];
    if (!commit) return { declined: 'name the commit in full, with all of its 40 digits' };
    if (!project) return { declined: 'the repository belongs to no project' };
    if (!(await core.site.connections.get(connection)?.hasCommit?.(address, commit, signal)))
      return { declined: 'that commit is not in this pull request' };
    await allowedCommits(core).allow(project.name, commit);
    return { done: 'allowed the commit' };
  },
};

const ask =
  (agent: string): Obey =>
  async (core, { trace, user, thread: { address }, project }) => {
    const event = project && (await eventBehind(core, address, project.name));
    if (!event)
      return {
        declined: `the hub knows of no ${address.kind === 'issue' ? 'such issue' : 'failing build here'}`,
      };
    try {
      const { trace_id } = await handOver(core, { event, agent, user, identity: [trace] });
      return { done: `started ${agent} in trace ${trace_id}` };
    } catch (error) {
      if (error instanceof Refused) return { declined: error.message };
      throw error;
    }
  };

/** Each agent that works on request is a command too. */
const commandsOf = (core: Core): Record<string, Obey> => ({
  ...Object.fromEntries(
    agentsOnRequest(core).map(({ name }) => [`/signalbox ${name.toLowerCase()}`, ask(name)]),
  ),
  ...COMMANDS,
});

/** Carries out `/signalbox` comments, one at a time for each connection. */
export class CommandWorker implements Worker {
  constructor(private readonly core: Core) {}

  groupOf = ({ target }: TraceTask) => target;

  concurrency = () => 1;

  async perform(task: TraceTask, signal: AbortSignal): Promise<Entry> {
    const { site, journal } = this.core;
    try {
      const [record] = ofKind(await journal.read(task.trace, ['action']), 'action');
      const commands = commandsOf(this.core);
      const obey = commands[record?.action ?? ''];
      if (!obey || !record?.address)
        return skipped(task, `the commands are ${Object.keys(commands).join(', ')}`);

      const { user, address, target: argument = '', comment } = record;
      const connection = site.connectionName(task.target);
      // Anyone can comment on a public pull request. A ticket system's adapter passes on only its staff's commands.
      if (
        address.kind === 'pull_request' &&
        !(await site.connections.get(connection)?.isMaintainer?.(user, address, signal))
      ) {
        return skipped(task, `${user} may not push to the repository`);
      }

      const thread = { connection, address };
      const outcome = await obey(this.core, {
        trace: task.trace,
        user,
        argument,
        thread,
        place: { order: comment?.time ? Date.parse(comment.time) : 0, arrival: comment?.id ?? 0 },
        project: site.project(task.project),
        signal,
      });
      if ('declined' in outcome) return skipped(task, outcome.declined);
      return nextStep(task, { state: 'done' }, [{ kind: 'action', time: now(), user, action: outcome.done }]);
    } catch (error) {
      signal.throwIfAborted();
      return failed(task, error, forADay, site.redact);
    }
  }
}
