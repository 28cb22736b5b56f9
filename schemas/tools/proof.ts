import { z } from 'zod';
import { Report } from '../report.ts';
import type { ToolContracts } from './contract.ts';

export const proofTools = {
  claim_to_prove: {
    description:
      'The report of this trace that a proof is to put to the test, and how often it may run the tests.',
    input: z.strictObject({}),
    output: z.object({
      report: Report.optional().describe('None if a person asked for the proof'),
      most_runs: z.int(),
    }),
  },
} satisfies ToolContracts;
