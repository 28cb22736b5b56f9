import { z } from 'zod';
import { Chain } from '../../../schemas/api/chains.ts';
import { BadInput, NotFound } from '../../../schemas/errors.ts';
import { Name } from '../../../schemas/names.ts';
import { Walk } from '../../audit/chains/walk.ts';
import { parseSearch, type Sought } from '../../audit/traces/search.ts';
import { findTrace, projectsFor, summarize } from '../../audit/traces/summary.ts';
import type { Toolbox } from '../../pipeline/runs/tools/toolbox.ts';
import type { Setup } from '../../policy/setup.ts';
import type { Index } from '../../store/index/index.ts';
import type { Journal } from '../../store/journal/journal.ts';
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

export function chains(parts: Parts): Feature {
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
      await parts.journal.caughtUp();
      const walk = new Walk(parts, principal);
      const start = sought.trace
        ? [{ trace: await findTrace(parts, sought.trace, principal), isWeak: false }]
        : startOf(walk, sought, projectsFor(parts, principal, project));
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

  return { operations: [chain] };
}
