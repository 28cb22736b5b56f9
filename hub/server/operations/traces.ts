import { z } from 'zod';
import { OUTCOMES, TRACE_TYPES, TraceSummary, TraceView } from '../../../schemas/api/traces.ts';
import { Name, TraceId } from '../../../schemas/names.ts';
import { findSought } from '../../audit/traces/find.ts';
import { parseSearch, SEARCH_FORMS } from '../../audit/traces/search.ts';
import { findTrace, projectsFor, summarize } from '../../audit/traces/summary.ts';
import { timelineOf, viewJson } from '../../audit/traces/view.ts';
import type { Setup } from '../../policy/setup.ts';
import type { Index } from '../../store/index/index.ts';
import { actionRecord, recordAccess } from '../../store/journal/actions.ts';
import type { Journal } from '../../store/journal/journal.ts';
import type { Keyring } from '../../store/keys/keyring.ts';
import type { Feature } from '../feature.ts';
import { operation } from '../operation.ts';

interface Parts {
  setup: Setup;
  keyring: Keyring;
  index: Index;
  journal: Journal;
}

export function traces(parts: Parts): Feature {
  const list = operation({
    method: 'GET',
    path: '/traces',
    summary: 'List traces, newest first',
    permission: 'view',
    input: z.object({
      q: z.string().max(500).optional().describe(SEARCH_FORMS),
      project: Name.optional(),
      type: z.enum(TRACE_TYPES).optional(),
      outcome: z.enum(OUTCOMES).optional(),
      before: z.coerce.number().int().optional(),
      limit: z.coerce.number().int().min(1).max(1000).default(50),
    }),
    output: z.object({ traces: z.array(TraceSummary) }),
    async run({ q, project, ...filter }, principal) {
      const wanted = { ...filter, projects: projectsFor(parts, principal, project) };
      const found = q?.trim()
        ? await findSought(parts, parseSearch(q), wanted)
        : parts.index.traces.find(wanted);
      return { traces: await Promise.all(found.map((trace) => summarize(parts, trace, principal))) };
    },
  });

  const status = operation({
    method: 'GET',
    path: '/traces/:id/summary',
    summary: 'Tell what has become of a trace',
    permission: 'view',
    input: z.object({ id: TraceId }),
    output: TraceSummary,
    run: async ({ id }, principal) => summarize(parts, await findTrace(parts, id, principal), principal),
  });

  const show = operation({
    method: 'GET',
    path: '/traces/:id',
    summary: "Read a trace's records; the reading is recorded",
    permission: 'audit',
    input: z.object({ id: TraceId }),
    output: TraceView,
    piecesOf: viewJson,
    async run({ id }, principal) {
      const trace = await findTrace(parts, id, principal);
      const [summary, records] = await Promise.all([
        summarize(parts, trace, principal),
        parts.journal.read(id),
        recordAccess(parts, trace, actionRecord(principal, 'read')),
      ]);
      return { ...summary, erased: summary.outcome === 'erased', records: timelineOf(records) };
    },
  });

  return { operations: [list, status, show] };
}
