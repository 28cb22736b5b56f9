import { z } from 'zod';
import { EDITOR } from '../../../schemas/editor.ts';
import { Refused } from '../../../schemas/errors.ts';
import type { DraftEvent, EventType } from '../../../schemas/events.ts';
import { TraceId } from '../../../schemas/names.ts';
import { oneLine } from '../../../text/wording.ts';
import { findTrace } from '../../audit/traces/summary.ts';
import { traitsOf } from '../../basics/event-types.ts';
import type { Agents } from '../../pipeline/agents/agents.ts';
import type { Principal } from '../../policy/access/principal.ts';
import type { Setup } from '../../policy/setup.ts';
import type { Index } from '../../store/index/index.ts';
import type { Journal } from '../../store/journal/journal.ts';
import { fullestEventIn } from '../../store/journal/run-record.ts';
import type { Request, Requests } from './requests.ts';
import { askedBy, type EditorTool, editorTool, inProject, projectIfAny } from './tool.ts';

interface Parts {
  setup: Setup;
  index: Index;
  journal: Journal;
  agents: Agents;
}

type Common = ReturnType<typeof askedBy>;

/** How a text stands in for an event. */
const FROM_TEXT: Partial<Record<EventType, { is: string; make(text: string, common: Common): DraftEvent }>> =
  {
    test_result: {
      is: "A failed build's log",
      make: (log, common) => ({
        type: 'test_result',
        ...common,
        title: 'A build log',
        result: 'failed',
        log,
      }),
    },
    issue_created: {
      is: 'An issue, with its summary on the first line',
      make: (description, common) => ({
        type: 'issue_created',
        ...common,
        issue: {
          key: 'DRAFT',
          project: '',
          summary: common.title,
          description,
          labels: [],
          components: [],
          restricted: false,
        },
      }),
    },
    incident_analysis: {
      is: "An alert's name",
      make(_, common) {
        const labels = { alertname: common.title };
        const alerts = [{ status: 'firing' as const, labels, annotations: {} }];
        return { type: 'incident_analysis', ...common, status: 'firing', labels, alerts };
      },
    },
    review_code: {
      is: 'A unified diff',
      make: (diff, common) => ({ type: 'review_code', ...common, title: 'Review a diff', diff }),
    },
  };

type Work = Pick<Request, 'event' | 'project' | 'repeats'>;

async function repeatOf(
  parts: Pick<Parts, 'setup' | 'index' | 'journal'>,
  id: string,
  types: EventType[],
  principal: Principal,
): Promise<Work> {
  await findTrace(parts, id, principal);
  const event = fullestEventIn(await parts.journal.read(id, ['event', 'dispatch']));
  if (!event || !types.includes(event.type))
    throw new Refused(`trace ${id} holds no ${types.join(' or ')} event`);
  if (event.source.component === EDITOR && event.source.user !== principal.name)
    throw new Refused(`trace ${id} is a call from someone else's editor`);
  const { restrictedIssue } = traitsOf(event);
  if (restrictedIssue)
    throw new Refused(`${restrictedIssue} has a security level, and is never quoted outside itself`);
  const project = parts.setup.project(event.project);
  if (event.project && !project) throw new Refused(`the project ${event.project} is no longer in the config`);

  const source = { component: EDITOR, user: principal.name, connection: event.source.connection };
  return { event: { ...event, source, series: undefined, quiet: undefined }, project, repeats: id };
}

export interface Callable {
  name: string;
  description: string | undefined;
  types: EventType[];
}

/** The agents that have declared themselves, with the events that they handle or are routed. */
export function callableAgents({ agents, setup }: Pick<Parts, 'setup' | 'agents'>): Callable[] {
  return agents.declarations().flatMap(({ name, description, handles }) => {
    const routed = setup.routes.configured.flatMap(({ agent, on }) => (agent === name ? on : []));
    const types = [...new Set([...handles, ...routed])].filter((type) => type !== 'code_request');
    return types.length > 0 && setup.config.agents[name]?.mcp !== false ? { name, description, types } : [];
  });
}

export function agentTool(
  parts: Pick<Parts, 'setup' | 'index' | 'journal'>,
  requests: Requests,
  { name, description, types }: Callable,
): EditorTool {
  const fromText = types.map((type) => FROM_TEXT[type]).find(Boolean);
  return editorTool({
    name,
    description: `${description?.replace(/\.?$/, '.') ?? `The agent ${name}.`} Give a trace_id or a text. The report is posted nowhere.`,
    permission: 'develop',
    readOnly: false,
    input: z.strictObject({
      trace_id: TraceId.optional().describe(`A trace of type ${types.join(' or ')}, from find_traces`),
      text: z
        .string()
        .regex(/\S/, 'is empty')
        .optional()
        .describe(fromText?.is ?? 'This agent takes none'),
      ...inProject,
    }),
    async run({ trace_id, text, project }, caller) {
      const { principal } = caller;
      const ask = (work: Work) => requests.ask({ tool: name, agent: name, ...work }, caller);
      if (trace_id && !text) return ask(await repeatOf(parts, trace_id, types, principal));
      if (trace_id || !text || !fromText)
        throw new Refused(fromText ? 'give either a trace_id or a text' : 'give a trace_id');

      const title = oneLine(parts.setup.redact(text.trim().split('\n', 1).join('')));
      return ask({
        event: fromText.make(text, askedBy(principal, title)),
        project: projectIfAny(parts, principal, project),
      });
    },
  });
}
