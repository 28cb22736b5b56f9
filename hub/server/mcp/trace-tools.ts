import { z } from 'zod';
import { EventType } from '../../../schemas/events.ts';
import { Name, TraceId } from '../../../schemas/names.ts';
import type { RecordKind } from '../../../schemas/records.ts';
import { findSought } from '../../audit/traces/find.ts';
import { parseSearch, SEARCH_FORMS } from '../../audit/traces/search.ts';
import { stepsOf } from '../../audit/traces/steps.ts';
import { findTrace, projectsFor } from '../../audit/traces/summary.ts';
import { type Principal, sees } from '../../policy/access/principal.ts';
import type { Setup } from '../../policy/setup.ts';
import type { Index } from '../../store/index/index.ts';
import type { Journal } from '../../store/journal/journal.ts';
import type { Keyring } from '../../store/keys/keyring.ts';
import { recorded } from './look-up.ts';
import { type EditorTool, editorTool } from './tool.ts';

interface Parts {
  setup: Setup;
  keyring: Keyring;
  index: Index;
  journal: Journal;
}

const MOST_PASSED_OVER = 1000;
const HINDRANCES: RecordKind[] = ['approval_request', 'approval', 'skipped', 'deferred', 'dead_letter'];

/** What the console shows of a trace, less the steps that went well. */
async function outcomeOf(parts: Pick<Parts, 'index' | 'journal'>, id: string, principal: Principal) {
  const { cursor: _cursor, steps, reports, ...trace } = await stepsOf(parts, id, principal);
  return {
    ...trace,
    reports: reports.map(({ agent, report, deliveries }) => ({ agent, ...report, deliveries })),
    notes: steps.filter(({ kind }) => HINDRANCES.includes(kind)).map(({ summary }) => summary),
  };
}

export function traceTools(parts: Parts): EditorTool[] {
  const find = editorTool({
    name: 'find_traces',
    description:
      'What became of a pull request, commit, build or issue, newest first, with the reports. Use it for "why is my PR red?".',
    permission: 'view',
    readOnly: true,
    input: z.strictObject({
      query: z.string().max(500).optional().describe(SEARCH_FORMS),
      type: EventType.optional().describe('With no query, test_result unless set'),
      project: Name.optional(),
      limit: z.int().min(1).max(20).default(5),
    }),
    run(args, { principal }) {
      const { query, type, project, limit } = args;
      const own = sees(principal, project) ? parts.setup.project(project)?.name : undefined;
      return recorded(parts, { tool: 'find_traces', args, principal, project: own }, async () => {
        const projects = projectsFor(parts, principal, project);
        const shown = query?.trim()
          ? await findSought(parts, parseSearch(query), { projects, type, limit })
          : parts.index.traces
              .find({ projects, type: type ?? 'test_result', limit: MOST_PASSED_OVER })
              // What people asked for came by no connection, and is not one more build.
              .filter(({ connection }) => connection)
              .slice(0, limit);
        return { traces: await Promise.all(shown.map(({ trace }) => outcomeOf(parts, trace, principal))) };
      });
    },
  });

  const get = editorTool({
    name: 'get_trace',
    description:
      'What became of one trace, with its reports. Use it for a trace id in a comment or an earlier answer.',
    permission: 'view',
    readOnly: true,
    input: z.strictObject({ trace_id: TraceId }),
    async run(args, { principal }) {
      const trace = await findTrace(parts, args.trace_id, principal);
      const lookUp = { tool: 'get_trace', args, principal, project: trace.project ?? undefined };
      return recorded(parts, lookUp, () => outcomeOf(parts, trace.trace, principal));
    },
  });
  return [find, get];
}
