import { z } from 'zod';
import { CommitId } from './names.ts';

export const ProofRun = z.object({
  commit: CommitId,
  outcome: z.enum(['pass', 'fail', 'skip']),
  why: z.string().optional().describe('Why a run says nothing about the tests'),
  undone: z
    .array(z.string())
    .optional()
    .describe("It ran with some of the commit's hunks undone. This has the file of each"),
});
export type ProofRun = z.infer<typeof ProofRun>;

export const ProofWorkings = z.object({
  searched: z.int().describe('How many commits were under suspicion'),
  commits: z
    .array(
      z.object({
        commit: CommitId,
        subject: z.string().optional(),
        place: z.int().optional().describe("Among those under suspicion, from 0 for the build's own"),
      }),
    )
    .describe('Those that were run, newest first'),
  runs: z.array(ProofRun).describe('In the order in which they were made'),
});
export type ProofWorkings = z.infer<typeof ProofWorkings>;

export const ServiceFinding = z.object({
  name: z.string(),
  caller: z.string().optional().describe('The one through which the alerting service depends on it'),
  state: z.enum(['shifted', 'steady', 'not seen']).describe('Of its metrics, around the alert'),
  signs: z.array(z.string()),
});
export type ServiceFinding = z.infer<typeof ServiceFinding>;

export const Explanation = z.object({
  name: z.string(),
  state: z.enum(['found', 'likely', 'possible', 'unlikely', 'ruled out', 'not seen']),
  evidence: z.string(),
});
export type Explanation = z.infer<typeof Explanation>;

export const IncidentWorkings = z.object({
  subject: z.string(),
  answer: z.string(),
  services: z
    .array(ServiceFinding)
    .describe('The alerting one first, and each after its caller. None if the trouble was not followed'),
  services_left_out: z.int(),
  weighed: z
    .array(z.object({ service: z.string().optional(), explanations: z.array(Explanation) }))
    .describe('The answer rests on the first'),
});
export type IncidentWorkings = z.infer<typeof IncidentWorkings>;

export const Workings = z
  .object({ proof: ProofWorkings.optional(), incidents: z.array(IncidentWorkings).optional() })
  .describe('How the answer was reached. The console shows this, and no comment does');
