import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff';
import { z } from 'zod';
import { CodeRequest, EditorFile } from '../../../schemas/editor.ts';
import { Refused } from '../../../schemas/errors.ts';
import type { EventType } from '../../../schemas/events.ts';
import type { Agents } from '../../pipeline/agents/agents.ts';
import type { Setup } from '../../policy/setup.ts';
import type { Requests } from './requests.ts';
import { agentsServing } from './serving.ts';
import { askedBy, type EditorTool, editorTool, inProject, projectIfAny } from './tool.ts';

const TASKS: Record<CodeRequest['task'], string> = {
  generate_code: 'Writes code at the cursor, or in place of the selection.',
  generate_test: 'Writes a test file for the selection, or else for the whole file.',
  optimize_code: 'Rewrites the selection, or else the file, to be faster or simpler with the same behaviour.',
};

const withSlashes = (path: string) => path.replaceAll('\\', '/').replace(/^\.\//, '');

/** Every line of a buffer counts as new, so a finding's line is the editor's. */
const asNewFile = (file: string, content: string) =>
  createTwoFilesPatch('/dev/null', `b/${withSlashes(file)}`, '', content, undefined, undefined, {
    headerOptions: FILE_HEADERS_ONLY,
  });

/** The tools for the code in an editor. */
export function codeTools(parts: { setup: Setup; agents: Agents }, requests: Requests): EditorTool[] {
  function agentFor(type: EventType): string {
    const [agent] = agentsServing(parts, type);
    if (!agent) throw new Refused(`no agent of this hub takes ${type} through MCP`);
    return agent.name;
  }

  const review = editorTool({
    name: 'review_code',
    description:
      "Reviews a unified diff, or one file's buffer, for leaked secrets, sure mistakes and breaches of the team's rules. Findings name their file and line. It needs no model.",
    permission: 'develop',
    readOnly: true,
    input: z.strictObject({
      diff: z.string().min(1).optional().describe('As "git diff" prints it'),
      file: EditorFile.shape.file.optional(),
      content: EditorFile.shape.content.describe("That file's buffer, saved or not"),
      ...inProject,
    }),
    async run({ diff: given, file, content, project }, caller) {
      const buffer = file !== undefined && content !== undefined ? asNewFile(file, content) : undefined;
      if ((given === undefined) === (buffer === undefined))
        throw new Refused('give either a diff, or a file with its content');
      return requests.ask(
        {
          tool: 'review_code',
          agent: agentFor('review_code'),
          project: projectIfAny(parts, caller.principal, project),
          event: {
            type: 'review_code',
            ...askedBy(caller.principal, `Review ${file ?? 'a diff'}`),
            diff: given ?? buffer,
          },
        },
        caller,
      );
    },
  });

  const forAnyTask = z.strictObject({
    ...CodeRequest.omit({ task: true, latitude: true }).shape,
    ...inProject,
  });
  const forOptimizing = forAnyTask.extend({ latitude: CodeRequest.shape.latitude });
  const assists = CodeRequest.shape.task.options.map((task) =>
    editorTool({
      name: task,
      description: `${TASKS[task]} Gives suggestions and changes nothing. It needs a model in the hub's config.`,
      permission: 'develop',
      readOnly: true,
      input: task === 'optimize_code' ? forOptimizing : forAnyTask,
      run: async ({ project, file, ...rest }, caller) =>
        requests.ask(
          {
            tool: task,
            agent: agentFor('code_request'),
            project: projectIfAny(parts, caller.principal, project),
            event: {
              type: 'code_request',
              ...askedBy(caller.principal, `${task} for ${file}`),
              request: { task, file: withSlashes(file), ...rest },
            },
          },
          caller,
        ),
    }),
  );
  return [review, ...assists];
}
