import { z } from 'zod';
import { CommitId, Labels, Timestamp, TraceId } from '../names.ts';
import type { ToolContracts } from './contract.ts';
import { Commit } from './repository.ts';

/** Where GitHub, GitLab and Gitea look, in their order. */
export const CODEOWNERS_PLACES = [
  '.github/CODEOWNERS',
  'CODEOWNERS',
  'docs/CODEOWNERS',
  '.gitlab/CODEOWNERS',
  '.gitea/CODEOWNERS',
];

/** A file in one forge's own folder is in that forge's form, wherever the repository is hosted now. */
export const CODEOWNERS_PATTERNS: Record<string, 'glob' | 'regex'> = {
  '.github/CODEOWNERS': 'glob',
  '.gitlab/CODEOWNERS': 'glob',
  '.gitea/CODEOWNERS': 'regex',
};

const Deployed = z.object({
  time: Timestamp,
  service: z.string().optional(),
  environment: z.string(),
  production: z.boolean(),
  project: z.string().optional().describe("Set if it is not the event's"),
  withheld: z
    .boolean()
    .optional()
    .describe('That project reports to other places, so its details are left out'),
  trace_id: TraceId.optional(),
  version: z.string().optional(),
  commit: CommitId.optional(),
});
export type Deployed = z.infer<typeof Deployed>;

/** What runs in production, and what happened there. These quote no title, message or report of another trace. */
export const productionTools = {
  services: {
    description: "This project's services and, from any project, those that they depend on.",
    input: z.strictObject({}),
    output: z.object({
      services: z.array(
        z.object({
          name: z.string(),
          project: z.string().optional().describe("Set if it is not the event's"),
          paths: z.array(z.string()),
          alert_labels: Labels.optional(),
          depends_on: z.array(z.string()),
        }),
      ),
    }),
  },
  deployments: {
    description:
      "Deployments, newest first: those of a service, in whichever project it is, or else this project's.",
    input: z.strictObject({
      service: z.string().optional(),
      limit: z.int().min(1).max(100).default(30),
    }),
    output: z.object({ deployments: z.array(Deployed) }),
  },
  release: {
    description: "The commits that a deployment brought, newest first, from its own project's repository.",
    input: z.strictObject({
      deployment: TraceId,
      previous: TraceId.optional().describe(
        'The one that it replaced. Without it, only the deployed commit is given.',
      ),
      limit: z.int().min(1).max(100).default(40),
    }),
    output: z.object({ commits: z.array(Commit) }),
  },
  code_owners: {
    description: "The CODEOWNERS file of a service's project, or else of this one.",
    input: z.strictObject({ service: z.string().optional() }),
    output: z.object({ text: z.string().optional(), patterns: z.enum(['glob', 'regex']).optional() }),
  },
  red_builds: {
    description: "This project's failed builds of these commits.",
    input: z.strictObject({ commits: z.array(CommitId).max(300) }),
    output: z.object({ builds: z.array(z.object({ commit: CommitId, job: z.string(), number: z.int() })) }),
  },
  past_incidents: {
    description: "This project's other alert notifications, newest first, with their verdicts.",
    input: z.strictObject({
      alertname: z.string().optional(),
      service: z.string().optional(),
      limit: z.int().min(1).max(100).default(20),
    }),
    output: z.object({
      incidents: z.array(
        z.object({
          environment: z.string().optional(),
          fired_at: Timestamp,
          resolved_at: Timestamp.optional(),
          verdict: z.enum(['likely_change', 'possible_change', 'no_change', 'unknown']).optional(),
          suspect: CommitId.optional(),
          url: z.string().optional().describe('Of its ticket or thread'),
        }),
      ),
    }),
  },
} satisfies ToolContracts;
