import type { Event } from '../../schemas/events.ts';
import { parseArguments } from '../../schemas/tools/contract.ts';
import { kitLog } from '../../text/log.ts';
import type { Hub, RunHub, UntypedHub } from './agent.ts';

/** Refuses wrong arguments before they travel. The contracts load at the first call, and not at the start. */
export function checked(hub: UntypedHub): Hub {
  async function call(tool: string, args: unknown): Promise<unknown> {
    // As they stand now: the agent may change them while the contracts load.
    const sent: unknown = JSON.parse(JSON.stringify(args ?? {}));
    const { isToolName, tools } = await import('../../schemas/tools/index.ts');
    if (isToolName(tool) && hub.has(tool)) parseArguments(tool, tools[tool], sent);
    return hub.call(tool, sent);
  }
  // The broker holds each result to its tool's contract.
  return { ...hub, call: call as Hub['call'] };
}

export const runHub = (hub: UntypedHub, agent: string, { trace_id }: Event): RunHub => ({
  ...checked(hub),
  log: kitLog({ agent, trace_id }, process.env.SIGNALBOX_LOG_LEVEL),
});
