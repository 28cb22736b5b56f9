import type { z } from 'zod';
import { buildTools } from './builds.ts';
import { changeTools } from './changes.ts';
import { forgeTools } from './forge.ts';
import { gateTools } from './gate.ts';
import { hubTools } from './hub.ts';
import { metricTools } from './metrics.ts';
import { modelTools } from './model.ts';
import { productionTools } from './production.ts';
import { proofTools } from './proof.ts';
import { repositoryTools } from './repository.ts';
import { reviewTools } from './review.ts';
import { testHistoryTools } from './test-history.ts';
import { ticketTools } from './tickets.ts';

/** Everything that an agent can ask the hub for. */
export const tools = {
  ...buildTools,
  ...changeTools,
  ...forgeTools,
  ...hubTools,
  ...testHistoryTools,
  ...gateTools,
  ...reviewTools,
  ...proofTools,
  ...modelTools,
  ...ticketTools,
  ...metricTools,
  ...productionTools,
  ...repositoryTools,
};

export type ToolName = keyof typeof tools;
export type ToolArguments<Tool extends ToolName> = z.input<(typeof tools)[Tool]['input']>;
export type ParsedArguments<Tool extends ToolName> = z.output<(typeof tools)[Tool]['input']>;
export type ToolResult<Tool extends ToolName> = z.output<(typeof tools)[Tool]['output']>;

export const isToolName = (name: string): name is ToolName => Object.hasOwn(tools, name);
