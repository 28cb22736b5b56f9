import { z } from 'zod';
import { Chain } from '../../../schemas/api/chains.ts';
import { TraceSummary } from '../../../schemas/api/traces.ts';
import { isAskedFor } from '../../../schemas/asked-for.ts';
import { BadInput, NotFound } from '../../../schemas/errors.ts';
import { Name } from '../../../schemas/names.ts';
import { Walk } from '../../audit/chains/walk.ts';
import { findMeant } from '../../audit/traces/find.ts';
import { parseSearch, SEARCH_FORMS, type Sought } from '../../audit/traces/search.ts';
import { findTrace, projectsFor, summarize } from '../../audit/traces/summary.ts';
import type { Toolbox } from '../../pipeline/runs/tools/toolbox.ts';
import type { Setup } from '../../policy/setup.ts';
import type { Index } from '../../store/index/index.ts';
import type { TraceFilter } from '../../store/index/traces.ts';
import type { Journal } from '../../store/journal/journal.ts';
import { loadSubject } from '../../store/journal/subject.ts';
import type { Keyring } from '../../store/keys/keyring.ts';
import type { Feature } from '../feature.ts';
import { operation } from '../operation.ts';

interface Parts {
  setup: Setup;
  keyring: Keyring;
  index: Index;
  journal: Journal;
  toolbox: Toolbox;
}

const MOST_STARTS = 200;
/** Alerts that fire by design may lie between. */
const MOST_ALERTS_READ = 200;

/** The first meaning of a search that any trace has: a ticket, say, before the pull requests that name it. */
async function startOf(parts: Parts, walk: Walk, { meanings }: Sought, projects: TraceFilter['projects']) {
  for (const meaning of meanings) {
    const { ref, repository } = meaning;
    const meant = await findMeant(parts, meaning, { projects, limit: MOST_STARTS });
    if (meant.length === 0) continue;
    const among = [...new Set(meant.map(({ project }) => project))];
    if (ref[0] === 'pull_request' && !repository && among.length > 1)
      throw new BadInput(
        `pull request #${ref[1]} exists in ${among
          .toReversed()
          .map((name) => name ?? 'no project')
          .join(' and ')}; name the project`,
      );
    return walk.lookUp(ref, among).filter(({ trace }) => meant.some((each) => each.trace === trace.trace));
  }
  return [];
}

async function latestAlertIn(parts: Parts, projects: TraceFilter['projects']) {
  const filter = { projects, type: 'incident_analysis', status: 'firing', limit: MOST_ALERTS_READ };
  for (const trace of parts.index.traces.find(filter)) {
    const event = (await loadSubject(parts, trace))?.event;
    if (event && !event.quiet && !isAskedFor(event)) return trace;
  }
  return undefined;
}

export function chains(parts: Parts): Feature {
  const chain = operation({
    method: 'GET',
    path: '/chain',
    summary: 'Give the traces that belong to one story, and why each is linked',
    permission: 'view',
    input: z.object({
      q: z.string().max(500).describe(SEARCH_FORMS),
      project: Name.optional(),
    }),
    output: Chain,
    async run({ q, project }, principal) {
      const sought = parseSearch(q);
      await parts.journal.caughtUp();
      const walk = new Walk(parts, principal);
      const start = sought.trace
        ? [{ trace: await findTrace(parts, sought.trace, principal), isWeak: false }]
        : await startOf(parts, walk, sought, projectsFor(parts, principal, project));
      if (start.length === 0) throw new NotFound(`no trace refers to ${q}`);

      const { traces, links } = await walk.from(start);
      return {
        start: start.map(({ trace }) => trace.trace),
        traces: await Promise.all(traces.map((trace) => summarize(parts, trace, principal))),
        links,
        notes: [...walk.notes],
      };
    },
  });

  const latestAlert = operation({
    method: 'GET',
    path: '/latest-alert',
    summary: 'Give the alert that fired last, other than those that fire by design',
    permission: 'view',
    input: z.object({ project: Name.optional() }),
    output: z.object({ alert: TraceSummary.optional() }),
    async run({ project }, principal) {
      const trace = await latestAlertIn(parts, projectsFor(parts, principal, project));
      return { alert: trace && (await summarize(parts, trace, principal)) };
    },
  });

  return { operations: [chain, latestAlert] };
}
