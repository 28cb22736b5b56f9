import type { Logger } from 'pino';
import { describeAddress } from '../../../schemas/address.ts';
import type { Declaration } from '../../../schemas/declaration.ts';
import { Refused } from '../../../schemas/errors.ts';
import type { Destination } from '../../../schemas/records.ts';
import { mutedThreads } from '../../policy/limits/mutes.ts';
import { allowedCommits } from '../../policy/limits/strangers.ts';
import { threadsToTell } from '../../policy/notices.ts';
import type { Setup } from '../../policy/setup.ts';
import type { Index } from '../../store/index/index.ts';
import type { Journal } from '../../store/journal/journal.ts';
import type { Keyring } from '../../store/keys/keyring.ts';
import type { State } from '../../store/state/state.ts';
import type { Agents } from '../agents/agents.ts';
import { agentsOnRequest, handOver } from '../intake/hand-over.ts';
import { Decisions } from '../runs/approvals/decisions.ts';
import { isForMaintainers } from '../runs/approvals/request.ts';
import { accepting } from './accepting.ts';
import { markingCommands } from './marking.ts';
import { type Command, Declined } from './order.ts';
import { eventBehind } from './thread-event.ts';

export interface Parts {
  setup: Setup;
  log: Logger;
  keyring: Keyring;
  state: State;
  index: Index;
  journal: Journal;
  agents: Agents;
}

/** For the hub's own refusals, which quote no service. */
function decline(error: unknown): never {
  throw error instanceof Refused ? new Declined(error.message) : error;
}

const muting = (parts: Parts, isMuted: boolean): Command => ({
  usage: isMuted ? 'mute' : 'unmute',
  effect: isMuted ? 'Silences every agent here' : 'Lets the agents speak here again',
  threads: ['pull_request', 'issue'],
  async obey({ thread, place }) {
    if (!(await mutedThreads(parts).set(thread, isMuted, place)))
      return { overtaken: 'a later mute or unmute has been obeyed already' };
    return { done: isMuted ? 'muted the thread' : 'unmuted the thread' };
  },
});

const allowing = (parts: Parts): Command => ({
  usage: 'allow COMMIT',
  effect: 'Trusts one commit from a fork, so that agents may run it',
  threads: ['pull_request'],
  async obey({ argument, project, thread: { connection, address }, signal }) {
    if (address.kind !== 'pull_request')
      throw new Declined('only a maintainer allows a commit, in its pull request');
    // A stranger can make a commit that begins like an innocent one.
    const commit = argument.toLowerCase().match(/^([0-9a-f]{40}|[0-9a-f]{64})\b/)?.[1];
    if (!commit) throw new Declined('name the commit in full, with all of its 40 digits');
    if (!project) throw new Declined('the repository belongs to no project');
    if (!(await parts.setup.connections.get(connection)?.hasCommit?.(address, commit, signal)))
      throw new Declined('that commit is not in this pull request');
    await allowedCommits(parts).allow(project.name, commit);
    return { done: 'allowed the commit' };
  },
});

const nameOf = ({ connection, address }: Destination) =>
  `${connection} ${address.kind} ${describeAddress(address).toLowerCase()}`;

const deciding = (
  parts: Parts,
  verb: string,
  decision: 'approved' | 'rejected',
  effect: string,
): Command => ({
  usage: `${verb} ID`,
  effect,
  threads: ['pull_request'],
  async obey({ argument, user, thread }) {
    if (thread.address.kind !== 'pull_request')
      throw new Declined('decide it in the console, or with `signalbox approvals`');
    const [, id, note] = /^([0-9a-f]{12})\b\s*(.*)/.exec(argument) ?? [];
    if (!id) throw new Declined('name the request by the 12 digits in the comment that waits for it');

    const decisions = new Decisions(parts);
    const word = { decision, user: `${thread.connection}:${user}`, note: note || undefined };
    const trace = await decisions
      .decide(id, word, async (task) => {
        const told = threadsToTell(parts.setup, await decisions.runOf(task));
        if (!told.map(nameOf).includes(nameOf(thread))) return false;
        if (isForMaintainers(await decisions.requestOf(task))) return true;
        throw new Declined('that call is decided in the console, or with `signalbox approvals`');
      })
      .catch(decline);
    return { done: `${decision} ${id} in trace ${trace}` };
  },
});

const asking = (parts: Parts, { name: agent, description = '', handles }: Declaration): Command => ({
  usage: agent.toLowerCase(),
  effect: description,
  threads: [
    ...(handles.includes('test_result') ? (['pull_request'] as const) : []),
    ...(handles.includes('issue_created') ? (['issue'] as const) : []),
  ],
  async obey({ trace, user, thread: { address }, project }) {
    const event = project && (await eventBehind(parts, address, project.name));
    if (!event)
      throw new Declined(
        `the hub knows of no ${address.kind === 'issue' ? 'such issue' : 'failing build here'}`,
      );
    const { trace_id } = await handOver(parts, { event, agent, user, identity: [trace] }).catch(decline);
    return { done: `started ${agent} in trace ${trace_id}` };
  },
});

/** By the words that begin them. Each agent that works on request is a command too. */
export function commandsOf(parts: Parts): Map<string, Command> {
  const commands = [
    ...agentsOnRequest(parts).map((agent) => asking(parts, agent)),
    deciding(parts, 'approve', 'approved', 'Lets the request with this id go ahead'),
    deciding(parts, 'reject', 'rejected', 'Refuses it'),
    ...markingCommands(parts),
    accepting(parts),
    allowing(parts),
    muting(parts, true),
    muting(parts, false),
  ];
  return new Map(commands.map((command) => [`/signalbox ${command.usage.split(' ')[0]}`, command]));
}
