import type { RunHub } from '../../agents/kit/agent.ts';
import { redactor } from '../../hub/policy/redact.ts';
import { Refused } from '../../schemas/errors.ts';
import { type ParsedArguments, type ToolName, type ToolResult, tools } from '../../schemas/tools/index.ts';
import { repositoryTools } from '../../schemas/tools/repository.ts';
import { kitLog } from '../../text/log.ts';

type Answers = {
  [Tool in ToolName]?: (args: ParsedArguments<Tool>) => ToolResult<Tool> | Promise<ToolResult<Tool>>;
};

const redact = redactor([]);

/** An agent's hub without the bus. As the broker does, it holds each call to its contract and redacts the answer. */
export function toolHub(answers: Answers): RunHub {
  return {
    signal: new AbortController().signal,
    log: kitLog({}),
    has: (tool) => tool in answers,
    async call(tool, args) {
      const answer = answers[tool] as ((args: unknown) => unknown) | undefined;
      if (!answer) throw new Refused(`${tool} was not granted`);
      const { input, output } = tools[tool];
      return redact(output.parse(await answer(input.parse(args)))) as ToolResult<typeof tool>;
    },
  };
}

/** The real repository tools, at `rev` unless a call names another, as they are at an event's commit. */
export function repositoryAnswers(local: { call(tool: never, args: never): unknown }, rev?: string): Answers {
  const answer = (tool: string) => (args: { rev?: string }) =>
    local.call(tool as never, { ...args, rev: args.rev ?? rev } as never);
  return Object.fromEntries(Object.keys(repositoryTools).map((tool) => [tool, answer(tool)]));
}

/** A model that gives this answer, however often it is asked. */
export function modelSaying(answer: object): Answers {
  return {
    model: () => ({
      text: JSON.stringify(answer),
      tool_calls: [],
      duration_ms: 1,

      usage: { input_tokens: 1, output_tokens: 1 },
    }),
  };
}
