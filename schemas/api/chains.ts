import { z } from 'zod';
import { TraceSummary } from './traces.ts';

export const ChainLink = z.object({
  from: z.string().describe('Trace ids. `from` is the earlier of the two'),
  to: z.string(),
  why: z.string(),
});
export type ChainLink = z.infer<typeof ChainLink>;

export const Chain = z.object({
  start: z.array(z.string()).describe('The traces that the question itself named'),
  traces: z.array(TraceSummary).describe('Oldest first'),
  links: z.array(ChainLink),
  notes: z.array(z.string()).describe('What was left out, or could not be looked at'),
});
export type Chain = z.infer<typeof Chain>;
