import type { Tool } from '@modelcontextprotocol/server';
import type { z } from 'zod';
import { describeTool, type Progress } from '../../../bus/mcp.ts';
import type { Project } from '../../../schemas/config/project.ts';
import { EDITOR } from '../../../schemas/editor.ts';
import { NotFound, Refused } from '../../../schemas/errors.ts';
import { Name } from '../../../schemas/names.ts';
import { parseArguments } from '../../../schemas/tools/contract.ts';
import {
  type Permission,
  type Principal,
  requirePermission,
  sees,
  seesEverything,
} from '../../policy/access/principal.ts';
import type { Setup } from '../../policy/setup.ts';

interface Parts {
  setup: Setup;
}

export interface Caller {
  principal: Principal;
  /** Fires when the call is cancelled, or its client has gone. */
  signal: AbortSignal;
  progress: Progress;
}

/** One of the tools that the hub offers to editors. */
export interface EditorTool {
  listing: Tool;
  permission: Permission;
  call(args: unknown, caller: Caller): Promise<unknown>;
}

interface Definition<Input extends z.ZodObject> {
  name: string;
  description: string;
  permission: Permission;
  /** Editors ask before each call of a tool that is not. */
  readOnly: boolean;
  input: Input;
  run(args: z.output<Input>, caller: Caller): Promise<unknown>;
}

export function editorTool<Input extends z.ZodObject>(definition: Definition<Input>): EditorTool {
  const { name, permission, readOnly } = definition;
  return {
    listing: { ...describeTool(name, definition), annotations: { readOnlyHint: readOnly } },
    permission,
    async call(args, caller) {
      requirePermission(caller.principal, permission);
      return definition.run(parseArguments(name, definition, args), caller);
    },
  };
}

export const inProject = {
  project: Name.optional().describe('May be left out if your token reaches only one project'),
};

/** The project that is named, or the principal's only one. One out of reach looks like one that does not exist. */
export function projectFor({ setup }: Parts, principal: Principal, name: string | undefined): Project {
  const named = setup.project(name);
  if (named && sees(principal, name)) return named;
  const own = [...setup.config.projects.values()].filter((project) => sees(principal, project.name));
  if (name === undefined && own[0] && own.length === 1) return own[0];

  const choices =
    own.length > 0 ? `choose from ${own.map((project) => project.name).join(', ')}` : 'you have none';
  throw name
    ? new NotFound(`there is no project "${name}"; ${choices}`)
    : new Refused(`name a project; ${choices}`);
}

/** For work that can do without a repository. Only someone who sees everything can have a trace of no project. */
export const projectIfAny = (
  parts: Parts,
  principal: Principal,
  name: string | undefined,
): Project | undefined =>
  name === undefined && seesEverything(principal) && parts.setup.config.projects.size !== 1
    ? undefined
    : projectFor(parts, principal, name);

/** What every event has that someone asks for. */
export const askedBy = ({ name }: Principal, title: string) => ({
  title,
  source: { component: EDITOR, user: name },
  refs: {},
  from_fork: false,
});
