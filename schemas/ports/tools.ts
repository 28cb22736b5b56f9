import type { Project } from '../config/project.ts';
import type { Event } from '../events.ts';
import type { ParsedArguments, ToolName, ToolResult } from '../tools/index.ts';

/** The run that a call is made for. A tool reaches nothing beyond it. */
export interface ToolScope {
  event: Event;
  project: Project | undefined;
  signal: AbortSignal;
  /** By `performance.now()`, a moment at which the run was waiting for its turn. */
  dueAt?: number;
}

/** A handler throws `Refused` when asking again cannot help. */
export type ToolHandlers = {
  [Tool in ToolName]?: (args: ParsedArguments<Tool>, scope: ToolScope) => Promise<ToolResult<Tool>>;
};
