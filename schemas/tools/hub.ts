import { z } from 'zod';
import { KnownCause } from '../config/project.ts';
import { Event, EventType } from '../events.ts';
import { CommitId, Timestamp } from '../names.ts';
import { Report } from '../report.ts';
import type { ToolContracts } from './contract.ts';

export const hubTools = {
  clock: {
    description: 'The time now. Use it instead of your own clock, so that a replay sees the same time.',
    input: z.strictObject({}),
    output: z.object({ now: Timestamp }),
  },
  project: {
    description: "The settings of this event's project that matter to an analysis.",
    input: z.strictObject({}),
    output: z.object({
      has_repository: z.boolean(),
      services: z.record(z.string(), z.object({ paths: z.array(z.string()) })),
      known_causes: z.array(KnownCause),
      allows_reruns: z.boolean().optional(),
    }),
  },
  history: {
    description:
      "This project's other events of one type with their reports, newest first. Use it for earlier builds, deployments and incidents. Logs and test output are left out.",
    input: z.strictObject({
      type: EventType,
      job: z.string().optional(),
      branch: z.string().optional().describe('Builds of this branch itself, not of pull requests'),
      commit: CommitId.optional(),
      service: z.string().optional(),
      alertname: z.string().optional(),
      status: z.enum(['passed', 'failed', 'firing', 'resolved']).optional(),
      since: Timestamp.optional().describe('Received at or after this time'),
      limit: z.int().min(1).max(100).default(20),
    }),
    output: z.object({
      entries: z.array(
        z.object({
          event: Event,
          reports: z.array(
            Report.pick({ title: true, verdict: true, suspects: true }).extend({ agent: z.string() }),
          ),
          reply_urls: z.array(z.string()),
        }),
      ),
    }),
  },
} satisfies ToolContracts;
