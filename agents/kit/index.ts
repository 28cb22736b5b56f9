/** `signalbox/agent`: all that an agent of your own needs. See docs/own-agents.md. */
export { Refused } from '../../schemas/errors.ts';
export type { Event, EventOf, EventType } from '../../schemas/events.ts';
export type { Log } from '../../schemas/ports/log.ts';
export type { ReportInput as Report } from '../../schemas/report.ts';
export type { ToolArguments, ToolName, ToolResult } from '../../schemas/tools/index.ts';
export type { MountedResult, MountedTool } from '../../schemas/tools/mounted.ts';
export { type Agent, defineAgent, type RunHub as Hub } from './agent.ts';
export { unlessRefused } from './optional.ts';
export { type Answers, testAgent } from './testing.ts';
