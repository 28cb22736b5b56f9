import type { Declaration } from '../../schemas/declaration.ts';
import type { EventOf, EventType } from '../../schemas/events.ts';
import type { Log } from '../../schemas/ports/log.ts';
import type { ReportInput } from '../../schemas/report.ts';
import type { ToolArguments, ToolName, ToolResult } from '../../schemas/tools/index.ts';
import type { MountedResult, MountedTool } from '../../schemas/tools/mounted.ts';

export type Capability = ToolName | MountedTool;

interface OwnTools<Tool extends ToolName> {
  /**
   * Rejects with `Refused` when asking again cannot help. Let other errors pass: the hub retries the run.
   *
   * @example
   * const { text } = await hub.call('read_file', { path: 'README.md', end_line: 20 });
   */
  call<Name extends Tool>(tool: Name, args: ToolArguments<Name>): Promise<ToolResult<Name>>;
  /** Whether this hub offers the tool and granted it. A model, for one, is there only if configured. */
  has(tool: Tool): boolean;
  /** Fires when the hub has given up on this attempt. */
  signal: AbortSignal;
}

interface MountedTools<Tool> {
  call(tool: Tool, args: Record<string, unknown>): Promise<MountedResult>;
  has(tool: Tool): boolean;
}

/** An agent's only way to the world. Every call is granted, redacted and recorded. */
export type Hub<Tool extends Capability = ToolName> = OwnTools<Extract<Tool, ToolName>> &
  ([Tool] extends [ToolName] ? unknown : MountedTools<Exclude<Tool, ToolName>>);

/** What `run` is given. Each line of its `log` names the agent and the trace. */
export type RunHub<Tool extends Capability = ToolName> = Hub<Tool> & { log: Log };

/** A hub as the code between an agent and the broker sees it, which passes on any call. */
export interface UntypedHub {
  call(tool: string, args: unknown): Promise<unknown>;
  has(tool: string): boolean;
  signal: AbortSignal;
}

export interface Agent<Type extends EventType = EventType, Tool extends Capability = ToolName> {
  /** Its name in the config wins over this one. */
  name: string;
  /** A run resumes only under the same version. A hash of the module's file, unless set. */
  version?: string;
  /** Shown to people who choose an agent, as in an editor. */
  description?: string;
  /** The types of event that it gets by default. */
  handles: readonly Type[];
  /** The only tools that it may call. */
  needs?: readonly Tool[];
  /** Which needs it cannot do without, how many runs at once, and for how long. */
  constraints?: Declaration['constraints'];
  /** May be run again for one event, with the answers that were recorded. So use no clock or randomness of your own. */
  run(event: EventOf<Type>, hub: RunHub<Tool>): ReportInput | Promise<ReportInput>;
}

/**
 * Declares an agent, and types its event by `handles` and its calls by `needs`. Make it the module's default export.
 *
 * @example
 * export default defineAgent({
 *   name: 'mine',
 *   handles: ['incident_analysis'],
 *   needs: ['git_log'],
 *   async run(event, hub) {
 *     const { commits } = await hub.call('git_log', { limit: 1 });
 *     return { title: `${event.title}, after "${commits[0]?.subject}"` };
 *   },
 * });
 */
export function defineAgent<Type extends EventType, Tool extends Capability = never>(
  agent: Agent<Type, Tool>,
): Agent<Type, Tool> {
  return agent;
}
