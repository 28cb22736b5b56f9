import type { z } from 'zod';
import type { Project } from '../config/project.ts';
import { Refused } from '../errors.ts';
import { parseOr } from '../parse.ts';

export interface ToolContract {
  /** What it does and when to use it. Models read this. */
  description: string;
  input: z.ZodType;
  output: z.ZodType;
  /** It changes something outside the hub. */
  writes?: boolean;
  /** Writing twice with the same arguments does no more than once, so a crash needs no person to sort it out. */
  repeatable?: boolean;
  /** It runs the repository's code, so a fork's commit gets it only once a maintainer has allowed that. */
  runsCode?: boolean;
  /** Why a person must approve these arguments, if they must. Unless set, that is so for every tool that writes. */
  approval?(args: unknown, project: Project | undefined): string | undefined;
  /** What an approval of these arguments is about. Other calls of the run about the same are not asked again. */
  approvalCovers?(args: unknown): unknown;
  /** 30 seconds unless set. */
  timeoutMs?: number;
  /** In each project. Unless set, 120 for a tool that writes or runs code and 30,000 for any other. */
  callsPerMinute?: number;
}

export type ToolContracts = Record<string, ToolContract>;

export const parseArguments = <Input extends z.ZodType>(
  tool: string,
  { input }: { input: Input },
  args: unknown,
): z.output<Input> =>
  parseOr(input, args, (problems) => new Refused(`wrong arguments for ${tool}: ${problems}`));
