import type { Logger } from 'pino';
import { REQUEST } from '../../../schemas/asked-for.ts';
import { ORIGIN } from '../../../schemas/config/route.ts';
import { EDITOR } from '../../../schemas/editor.ts';
import { Refused } from '../../../schemas/errors.ts';
import type { Event } from '../../../schemas/events.ts';
import { traitsOf } from '../../basics/event-types.ts';
import type { Setup } from '../../policy/setup.ts';
import type { Index } from '../../store/index/index.ts';
import { actionRecord } from '../../store/journal/actions.ts';
import type { Journal } from '../../store/journal/journal.ts';
import type { Keyring } from '../../store/keys/keyring.ts';
import type { Agents } from '../agents/agents.ts';
import { type Acceptance, accept } from './accept.ts';

interface Parts {
  setup: Setup;
  log: Logger;
  keyring: Keyring;
  index: Index;
  journal: Journal;
  agents: Agents;
}

interface HandOver {
  /** As its first agent was given it. */
  event: Event;
  agent: string;
  user: string;
  /** The same identity starts nothing twice. */
  identity: string[];
}

/** The agents that get no event unless a person or a route asks for them, less those that serve only editors. */
export const agentsOnRequest = ({ agents }: Pick<Parts, 'agents'>) =>
  agents
    .declarations()
    .filter(
      ({ constraints, handles }) => constraints.on_request && handles.some((type) => type !== 'code_request'),
    );

/** Gives an earlier event to one more agent, in a trace of its own that replies in the same place and supersedes nothing. */
export async function handOver(
  parts: Parts,
  { event, agent, user, identity }: HandOver,
): Promise<Acceptance> {
  const declaration = agentsOnRequest(parts).find(({ name }) => name === agent);
  if (!declaration) throw new Refused(`there is no agent ${agent} that works on request`);
  // Its text is its caller's own: private to them, and not for an agent that is closed to editors.
  if (event.source.component === EDITOR)
    throw new Refused('that trace is a call from an editor; name the build or issue itself');
  if (!declaration.handles.includes(event.type)) throw new Refused(`${agent} takes no ${event.type} event`);
  const { whyNoRequest } = traitsOf(event);
  if (whyNoRequest) throw new Refused(whyNoRequest);
  const project = parts.setup.project(event.project);
  if (event.project && !project) throw new Refused(`the project ${event.project} is no longer in the config`);

  const source = { component: REQUEST, user, connection: event.source.connection };
  const title = event.source.component === REQUEST ? event.title : `Asked of ${agent}: ${event.title}`;
  return accept(parts, {
    identity: [REQUEST, agent, ...identity],
    event: { ...event, title, source, series: undefined, quiet: undefined },
    project,
    origin: actionRecord({ name: user }, `ask ${agent} about`, event.trace_id),
    routes: [{ id: agent, agent, reply: [ORIGIN] }],
    isAnnounced: declaration.needs.includes('run_command'),
  });
}
