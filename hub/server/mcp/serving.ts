import type { EventType } from '../../../schemas/events.ts';
import type { Agents } from '../../pipeline/agents/agents.ts';
import type { Setup } from '../../policy/setup.ts';

/** The agents that take a type of event from an editor. */
export const agentsServing = ({ setup, agents }: { setup: Setup; agents: Agents }, type: EventType) =>
  agents
    .status()
    .filter(
      ({ name, declaration }) =>
        declaration?.handles.includes(type) && setup.config.agents[name]?.mcp !== false,
    );
