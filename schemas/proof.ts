import { z } from 'zod';
import { TestCase } from './test-report.ts';

/** The agent whose report on a build is its verdict, and the one that proves that. A config may replace either. */
export const JUDGE = 'triage';
export const PROVER = 'prove';

/** The route that the hub adds to a build's trace for its proof. No configured route can have this id. */
export const PROOF_ROUTE = '+proof';

/** The verdicts that leave a change under suspicion. */
export const isWorthProving = (verdict: string | undefined): boolean =>
  verdict === 'new' || verdict === 'unknown';

export const Rerun = TestCase.pick({ class_name: true, name: true })
  .extend({ showed: z.enum(['broken', 'flaky']) })
  .describe("What running one of the build's failing tests again has shown. It enters the tests' history");
export type Rerun = z.infer<typeof Rerun>;
