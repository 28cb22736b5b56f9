import { z } from 'zod';
import { OpenWork, Overview, TraceSteps, Viewpoint } from '../../../schemas/api/console.ts';
import { PERIODS } from '../../../schemas/api/pages.ts';
import { Progress } from '../../../schemas/api/traces.ts';
import { Name, TraceId } from '../../../schemas/names.ts';
import { VERSION } from '../../../schemas/version.ts';
import { progressOf } from '../../audit/traces/progress.ts';
import { stepsOf } from '../../audit/traces/steps.ts';
import { findTrace } from '../../audit/traces/summary.ts';
import type { Agents } from '../../pipeline/agents/agents.ts';
import { sees } from '../../policy/access/principal.ts';
import type { Spending } from '../../policy/limits/spending.ts';
import type { Pauses } from '../../policy/pauses.ts';
import type { Setup } from '../../policy/setup.ts';
import type { Index } from '../../store/index/index.ts';
import type { Journal } from '../../store/journal/journal.ts';
import type { Feature } from '../feature.ts';
import { operation } from '../operation.ts';
import { openWork, overviewOf } from './overview.ts';
import { servePages } from './pages.ts';
import { TimeZone } from './slots.ts';

interface Parts {
  setup: Setup;
  index: Index;
  journal: Journal;
  agents: Agents;
  pauses: Pauses;
  spending: Spending;
}

export function consoleFeature(parts: Parts): Feature {
  const me = operation({
    method: 'GET',
    path: '/me',
    summary: 'Tell who you are, with your role and projects',
    permission: 'view',
    input: z.object({}),
    output: Viewpoint,
    run: (_, principal) => ({
      ...principal,
      version: VERSION,
      project_names: [...parts.setup.config.projects.keys()].filter((name) => sees(principal, name)).sort(),
    }),
  });

  const overview = operation({
    method: 'GET',
    path: '/overview',
    summary: "Sum up a period's events, and what needs a person now",
    permission: 'view',
    input: z.object({
      period: z.enum(PERIODS).default('24h'),
      project: Name.optional(),
      zone: TimeZone.default('UTC').describe('The time zone in whose hours and days events are counted'),
    }),
    output: Overview,
    run: (input, principal) => overviewOf(parts, input, principal),
  });

  const open = operation({
    method: 'GET',
    path: '/open-work',
    summary: 'Count the backlog, the approvals and the dead letters',
    permission: 'view',
    input: z.object({}),
    output: OpenWork,
    run: (_, principal) => openWork(parts, (project) => sees(principal, project)),
  });

  const steps = operation({
    method: 'GET',
    path: '/traces/:id/steps',
    summary: "Give a trace's steps, timings and reports, without payloads",
    permission: 'view',
    input: z.object({ id: TraceId }),
    output: TraceSteps,
    run: ({ id }, principal) => stepsOf(parts, id, principal),
  });

  const progress = operation({
    method: 'GET',
    path: '/traces/:id/progress',
    summary: "Tell how each of a trace's runs and replies stands, and why",
    permission: 'view',
    input: z.object({ id: TraceId }),
    output: Progress,
    run: async ({ id }, principal) => progressOf(parts, (await findTrace(parts, id, principal)).trace),
  });

  return { operations: [me, overview, open, steps, progress], routes: servePages };
}
