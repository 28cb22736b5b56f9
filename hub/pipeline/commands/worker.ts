import type { Logger } from 'pino';
import type { Project } from '../../../schemas/config/project.ts';
import { Refused } from '../../../schemas/errors.ts';
import { type Destination, now, ofKind } from '../../../schemas/records.ts';
import { mutedThreads } from '../../policy/limits/mutes.ts';
import { allowedCommits } from '../../policy/limits/strangers.ts';
import type { Place } from '../../policy/order/newer.ts';
import type { Setup } from '../../policy/setup.ts';
import type { Worker } from '../../queue/scheduler.ts';
import { failed, forADay, nextStep, skipped } from '../../queue/steps.ts';
import type { Index } from '../../store/index/index.ts';
import type { TraceTask } from '../../store/index/tasks.ts';
import type { Entry, Journal } from '../../store/journal/journal.ts';
import type { Keyring } from '../../store/keys/keyring.ts';
import type { State } from '../../store/state/state.ts';
import type { Agents } from '../agents/agents.ts';
import { agentsOnRequest, handOver } from '../intake/hand-over.ts';
import { eventBehind } from './thread-event.ts';

interface Parts {
  setup: Setup;
  log: Logger;
  keyring: Keyring;
  state: State;
  index: Index;
  journal: Journal;
  agents: Agents;
}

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
type Obey = (parts: Parts, order: Order) => Promise<{ done: string } | { declined: string }>;

const setMuted =
  (isMuted: boolean): Obey =>
  async (parts: Pick<Parts, 'setup' | 'keyring' | 'state'>, { thread, place }) => {
    if (!(await mutedThreads(parts).set(thread, isMuted, place)))
      return { declined: 'a later mute or unmute has been obeyed already' };
    return { done: isMuted ? 'muted the thread' : 'unmuted the thread' };
  };

const COMMANDS: Record<string, Obey> = {
  '/signalbox mute': setMuted(true),
  '/signalbox unmute': setMuted(false),
  async '/signalbox allow'(
    parts: Pick<Parts, 'setup' | 'keyring' | 'state'>,
    { argument, project, thread: { connection, address }, signal },
  ) {
    if (address.kind !== 'pull_request')
      return { declined: 'only a maintainer allows a commit, in its pull request' };
    // A stranger can make a commit that begins like an innocent one.
    const commit = argument.toLowerCase().match(/^([0-9a-f]{40}|[0-9a-f]{64})\b/)?.[1];
    if (!commit) return { declined: 'name the commit in full, with all of its 40 digits' };
    if (!project) return { declined: 'the repository belongs to no project' };
    if (!(await parts.setup.connections.get(connection)?.hasCommit?.(address, commit, signal)))
      return { declined: 'that commit is not in this pull request' };
    await allowedCommits(parts).allow(project.name, commit);
    return { done: 'allowed the commit' };
  },
};

const ask =
  (agent: string): Obey =>
  async (
    parts: Pick<Parts, 'setup' | 'log' | 'keyring' | 'index' | 'journal' | 'agents'>,
    { trace, user, thread: { address }, project },
  ) => {
    const event = project && (await eventBehind(parts, address, project.name));
    if (!event)
      return {
        declined: `the hub knows of no ${address.kind === 'issue' ? 'such issue' : 'failing build here'}`,
      };
    try {
      const { trace_id } = await handOver(parts, { event, agent, user, identity: [trace] });
      return { done: `started ${agent} in trace ${trace_id}` };
    } catch (error) {
      if (error instanceof Refused) return { declined: error.message };
      throw error;
    }
  };

/** Each agent that works on request is a command too. */
const commandsOf = (parts: Pick<Parts, 'agents'>): Record<string, Obey> => ({
  ...Object.fromEntries(
    agentsOnRequest(parts).map(({ name }) => [`/signalbox ${name.toLowerCase()}`, ask(name)]),
  ),
  ...COMMANDS,
});

/** Carries out `/signalbox` comments, one at a time for each connection. */
export class CommandWorker implements Worker {
  constructor(private readonly parts: Parts) {}

  groupOf = ({ target }: TraceTask) => target;

  concurrency = () => 1;

  async perform(task: TraceTask, signal: AbortSignal): Promise<Entry> {
    const { setup, journal } = this.parts;
    try {
      const [record] = ofKind(await journal.read(task.trace, ['action']), 'action');
      const commands = commandsOf(this.parts);
      const obey = commands[record?.action ?? ''];
      if (!obey || !record?.address)
        return skipped(task, `the commands are ${Object.keys(commands).join(', ')}`);

      const { user, address, target: argument = '', comment } = record;
      const connection = setup.connectionName(task.target);
      // Anyone can comment on a public pull request. A ticket system's adapter passes on only its staff's commands.
      if (
        address.kind === 'pull_request' &&
        !(await setup.connections.get(connection)?.isMaintainer?.(user, address, signal))
      ) {
        return skipped(task, `${user} may not push to the repository`);
      }

      const thread = { connection, address };
      const outcome = await obey(this.parts, {
        trace: task.trace,
        user,
        argument,
        thread,
        place: { order: comment?.time ? Date.parse(comment.time) : 0, arrival: comment?.id ?? 0 },
        project: setup.project(task.project),
        signal,
      });
      if ('declined' in outcome) return skipped(task, outcome.declined);
      return nextStep(task, { state: 'done' }, [{ kind: 'action', time: now(), user, action: outcome.done }]);
    } catch (error) {
      signal.throwIfAborted();
      return failed(task, error, forADay, setup.redact);
    }
  }
}
