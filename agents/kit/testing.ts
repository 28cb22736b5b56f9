import { Refused } from '../../schemas/errors.ts';
import { Event, type EventOf, type EventType } from '../../schemas/events.ts';
import { parseOr } from '../../schemas/parse.ts';
import { Report } from '../../schemas/report.ts';
import { parseArguments, type ToolContract } from '../../schemas/tools/contract.ts';
import type { ParsedArguments, ToolName, ToolResult } from '../../schemas/tools/index.ts';
import { MountedArguments, MountedResult } from '../../schemas/tools/mounted.ts';
import type { Agent, Capability, UntypedHub } from './agent.ts';
import { runHub } from './checked.ts';

type Answer<Arguments, Result> = Result | ((args: Arguments) => Result | Promise<Result>);

/** For each tool, its result or a function that gives it. A tool that is left out is not granted. */
export type Answers<Tool extends Capability> = {
  [Name in Tool]?: Name extends ToolName
    ? Answer<ParsedArguments<Name>, ToolResult<Name>>
    : Answer<Record<string, unknown>, MountedResult>;
};

const EVENT_DEFAULTS = {
  trace_id: '0'.repeat(32),
  title: 'A test event',
  timestamp: '2000-01-01T00:00:00.000Z',
  source: { component: 'test' },
  refs: {},
  from_fork: false,
};

/** Grants what is both needed and answered, and holds each call to its contract, as the broker does. */
export function offlineHub(needs: readonly string[], answers: Record<string, unknown>): UntypedHub {
  const has = (tool: string) => needs.includes(tool) && Object.hasOwn(answers, tool);
  return {
    signal: new AbortController().signal,
    has,
    async call(tool, args) {
      if (!has(tool)) {
        const reason = needs.includes(tool)
          ? 'no answer was given for it'
          : "it is not among the agent's needs";
        throw new Refused(`${tool} was not granted: ${reason}`);
      }
      const { isToolName, tools } = await import('../../schemas/tools/index.ts');
      const contract: Pick<ToolContract, 'input' | 'output'> = isToolName(tool)
        ? tools[tool]
        : { input: MountedArguments, output: MountedResult };
      const parsed = parseArguments(tool, contract, args);
      const answer = answers[tool];
      return parseOr(
        contract.output,
        typeof answer === 'function' ? await answer(parsed) : answer,
        (problems) => new TypeError(`${tool} would never give this answer: ${problems}`),
      );
    },
  };
}

/** Fills in the fields that every event has. */
export const completeEvent = (event: object): Event =>
  parseOr(
    Event,
    { ...EVENT_DEFAULTS, ...event },
    (problems) => new TypeError(`the event is not valid: ${problems}`),
  );

export const checkReport = (report: unknown): Report =>
  parseOr(Report, report, (problems) => new Refused(`the report is not valid: ${problems}`));

/**
 * Runs an agent with no hub, for a unit test. Gives its report as the hub would record it. The fields that every event
 * has are filled in. The event, each call, each answer and the report are held to the hub's contracts.
 *
 * @example
 * const alert = { title: 'Slow', status: 'firing', labels: {}, alerts: [] };
 * const report = await testAgent(agent, alert, { git_log: { commits: [] } });
 */
export async function testAgent<Type extends EventType, Tool extends Capability>(
  agent: Agent<Type, Tool>,
  event: Partial<EventOf<Type>>,
  answers: Answers<NoInfer<Tool>> = {},
): Promise<Report> {
  // Its event and its calls are checked as it runs.
  const { handles, needs = [] } = agent;
  const whole = completeEvent({ type: handles[0], ...event });
  const hub = runHub(offlineHub(needs, answers), agent.name, whole);
  return checkReport(await (agent as unknown as Agent).run(whole, hub));
}
