import { z } from 'zod';
import { OpenWork, Overview, TraceSteps, Viewpoint } from '../../schemas/api/console.ts';
import { PERIODS } from '../../schemas/api/pages.ts';
import { Name, TraceId } from '../../schemas/names.ts';
import { VERSION } from '../../schemas/version.ts';
import { sees } from '../access/principal.ts';
import { operation } from '../api/operation.ts';
import type { Core, Feature } from '../core.ts';
import { stepsOf } from '../traces/steps.ts';
import { openWork, overviewOf } from './overview.ts';
import { servePages } from './pages.ts';

export function consoleFeature(core: Core): Feature {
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
      project_names: [...core.site.config.projects.keys()].filter((name) => sees(principal, name)).sort(),
    }),
  });

  const overview = operation({
    method: 'GET',
    path: '/overview',
    summary: "Sum up a period's events, and what needs a person now",
    permission: 'view',
    input: z.object({ period: z.enum(PERIODS).default('24h'), project: Name.optional() }),
    output: Overview,
    run: (input, principal) => overviewOf(core, input, principal),
  });

  const open = operation({
    method: 'GET',
    path: '/open-work',
    summary: 'Count the backlog, the approvals and the dead letters',
    permission: 'view',
    input: z.object({}),
    output: OpenWork,
    run: (_, principal) => openWork(core, (project) => sees(principal, project)),
  });

  const steps = operation({
    method: 'GET',
    path: '/traces/:id/steps',
    summary: "Give a trace's steps, timings and reports, without payloads",
    permission: 'view',
    input: z.object({ id: TraceId }),
    output: TraceSteps,
    run: ({ id }, principal) => stepsOf(core, id, principal),
  });

  return { operations: [me, overview, open, steps], routes: servePages };
}
