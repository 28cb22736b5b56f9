import type { z } from 'zod';
import type { ToolContract } from '../tools/contract.ts';
import type { ToolScope } from './tools.ts';

/** A tool that only its adapter knows. */
export interface OwnTool<Input extends z.ZodObject = z.ZodObject, Output extends z.ZodObject = z.ZodObject>
  extends Pick<ToolContract, 'description' | 'writes' | 'repeatable' | 'timeoutMs' | 'callsPerMinute'> {
  input: Input;
  output: Output;
  /** Any project's run may call it, so keep to what `scope` may see. Throws `Refused` when asking again cannot help. */
  run(args: z.output<Input>, scope: ToolScope): Promise<z.input<Output>>;
}

/**
 * Types a tool for a connection's `ownTools`. Agents call it as `CONNECTION.NAME`, and find its result in `data`.
 * The hub grants, checks, redacts and records each call, and asks a person first if it `writes`.
 *
 * @example
 * const on_call = defineTool({
 *   description: 'Who is on call for a team',
 *   input: z.strictObject({ team: z.string() }),
 *   output: z.object({ name: z.string() }),
 *   run: ({ team }, { signal }) => http.json(Person, { path: '/on-call', query: { team }, signal }),
 * });
 */
export const defineTool = <Input extends z.ZodObject, Output extends z.ZodObject>(
  tool: OwnTool<Input, Output>,
) => tool;
