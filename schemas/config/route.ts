import { z } from 'zod';
import { LONGEST_RUN_MS } from '../declaration.ts';
import { EventType } from '../events.ts';
import { Name } from '../names.ts';
import { Duration, LabelFilter, oneOrMany } from './values.ts';

/** In `reply`, the event's own place: its pull request, issue or build, or the project's `incidentsTo`. */
export const ORIGIN = 'origin';

const Globs = oneOrMany(z.string().min(1)).optional();

const Conditions = z.strictObject({
  project: Globs.describe('Globs of projects'),
  connection: Globs.describe('Globs of the connections that sent the event'),
  branch: Globs.describe('Globs of branches'),
  job: Globs.describe('Globs of jobs'),
  service: Globs.describe('Globs of services'),
  status: oneOrMany(z.enum(['passed', 'failed', 'aborted', 'firing', 'resolved']))
    .optional()
    .describe('Of a build or an alert'),
  labels: LabelFilter.optional().describe("An alert's labels"),
});
export type Conditions = z.infer<typeof Conditions>;

export const RouteSettings = z.strictObject({
  id: Name.optional().describe(
    'Its name in traces and in `signalbox route`. Made from `on`, `agent`, `when` and `reply` unless set',
  ),
  on: oneOrMany(EventType).describe('The types of event that it takes'),
  agent: Name.describe('A built-in agent, or one from `agents`'),
  tool: z.string().min(1).optional().describe('Which tool of an MCP server takes these events'),
  when: Conditions.default({}),
  reply: oneOrMany(Name).prefault([ORIGIN]).describe("Connections, or `origin` for the event's own place"),
  concurrency: z
    .int()
    .positive()
    .optional()
    .describe("Runs at once, on each hub. The agent's own, or 32, unless set"),
  timeout: Duration.refine((ms) => ms <= LONGEST_RUN_MS, 'a run may take at most 24h')
    .optional()
    .describe("For one attempt, at most 24h. The agent's own, or 5m, unless set"),
  retries: z.int().nonnegative().optional().describe('Before a run is a dead letter. 5 unless set'),
  limits: z.boolean().default(true).describe("False frees it from the project's `limits`"),
  includeQuiet: z.boolean().default(false).describe('Run for bots, drafts, epics and the like too'),
  dryRun: z
    .boolean()
    .default(false)
    .describe('Record its reports and where they would have gone, and post nothing'),
});
export type RouteSettings = z.infer<typeof RouteSettings>;
