import { z } from 'zod';

const count = (usual: number, meaning: string) => z.int().nonnegative().default(usual).describe(meaning);

/** Each holds for one project. Events of no project share one set of the usual values. */
export const Limits = z.strictObject({
  runsPerHour: count(1200, 'Of each route; further runs wait'),
  proofsPerHour: count(10, 'With sandbox.prove; further proofs wait'),
  runsPerProof: count(30, 'Runs of the failing tests, after which a proof gives up'),
  analysesPerAlert: count(3, 'New alert groups of one alertname in ten minutes; further ones are coalesced'),
  analysesPerProject: count(10, 'New alert groups of any name in ten minutes; further ones are coalesced'),
  analysesPerGroup: count(6, 'Changes of one alert group in ten minutes; the last of the further ones waits'),
  ticketsPerHour: count(20, 'New tickets or chat messages on each connection; further ones wait'),
  repliesPerHour: count(30, 'Writes to one comment; the last of the further ones waits'),
  modelTokensPerDay: count(2_000_000, 'Beyond it, agents report without the model'),
});
export type Limits = z.infer<typeof Limits>;

const USUAL_LIMITS = Limits.parse({});

export const limitsOf = (project: { limits: Limits } | undefined): Limits => project?.limits ?? USUAL_LIMITS;
