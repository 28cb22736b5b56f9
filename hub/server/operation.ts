import type { Readable } from 'node:stream';
import type { z } from 'zod';
import { BadInput } from '../../schemas/errors.ts';
import { parseOr } from '../../schemas/parse.ts';
import { type Permission, type Principal, requirePermission } from '../policy/access/principal.ts';

/** The schema of an answer in JSON, or of each line of a stream of JSON Lines. */
export type Output = z.ZodType | { eachLine: z.ZodType };
type Answer<Of extends Output> = Of extends z.ZodType ? z.output<Of> : Readable;

interface Description<Input extends z.ZodObject, Out extends Output> {
  method: 'GET' | 'POST' | 'DELETE';
  /** Below /api, with `:name` for a parameter. */
  path: string;
  summary: string;
  permission: Permission;
  /** The path's parameters, with the query of a GET or else the JSON body. */
  input: Input;
  /** Types the answer and describes it. Answers are not parsed with it. */
  output: Out;
  /** Writes an answer that can be huge as JSON, a piece at a time. */
  piecesOf?(answer: NoInfer<Answer<Out>>): Iterable<string>;
}

/** One thing that the API can do. The console, the commands and MCP all come through `invoke`. */
export interface Operation extends Description<z.ZodObject, Output> {
  invoke(input: unknown, principal: Principal): Promise<unknown>;
}

/** `run` keeps to the projects that the principal `sees`. */
export function operation<Input extends z.ZodObject, Out extends Output>({
  run,
  ...description
}: Description<Input, Out> & {
  run(input: z.output<Input>, principal: Principal): NoInfer<Answer<Out> | Promise<Answer<Out>>>;
}): Operation {
  return {
    ...description,
    async invoke(input, principal) {
      requirePermission(principal, description.permission);
      return run(
        parseOr(description.input, input, (problems) => new BadInput(problems)),
        principal,
      );
    },
  };
}
