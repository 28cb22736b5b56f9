import { z } from 'zod';
import { Chain } from '../../schemas/api/chains.ts';
import { BadInput, NotFound } from '../../schemas/errors.ts';
import { Name } from '../../schemas/names.ts';
import { operation } from '../api/operation.ts';
import type { Core, Feature } from '../core.ts';
import { parseSearch, type Sought } from '../traces/search.ts';
import { findTrace, projectsFor, summarize } from '../traces/summary.ts';
import { Walk } from './walk.ts';

/** The first meaning of a search that any trace has: a ticket, say, before the pull requests that name it. */
function startOf(walk: Walk, { refs }: Sought, projects: (string | null)[] | undefined) {
  for (const ref of refs) {
    const finds = walk.lookUp(ref, projects);
    const among = new Set(finds.map(({ trace }) => trace.project));
    if (ref[0] === 'pull_request' && among.size > 1)
      throw new BadInput(
        `pull request #${ref[1]} exists in ${[...among].map((name) => name ?? 'no project').join(' and ')}; name the project`,
      );
    if (finds.length > 0) return finds;
  }
  return [];
}

export function chains(core: Core): Feature {
  const chain = operation({
    method: 'GET',
    path: '/chain',
    summary: 'Give the traces that belong to one story, and why each is linked',
    permission: 'view',
    input: z.object({
      q: z.string().max(500).describe('A trace id, issue key, pull request, commit or build'),
      project: Name.optional(),
    }),
    output: Chain,
    async run({ q, project }, principal) {
      const sought = parseSearch(q);
      await core.journal.caughtUp();
      const walk = new Walk(core, principal);
      const start = sought.trace
        ? [{ trace: await findTrace(core, sought.trace, principal), isWeak: false }]
        : startOf(walk, sought, projectsFor(core, principal, project));
      if (start.length === 0) throw new NotFound(`no trace refers to ${q}`);

      const { traces, links } = await walk.from(start);
      return {
        start: start.map(({ trace }) => trace.trace),
        traces: await Promise.all(traces.map((trace) => summarize(core, trace, principal))),
        links,
        notes: [...walk.notes],
      };
    },
  });

  return { operations: [chain] };
}
