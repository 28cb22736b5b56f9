import { z } from 'zod';

export const Score = z.enum(['right', 'wrong']);
export type Score = z.infer<typeof Score>;

export const Grade = z.enum([...Score.options, 'unknown']);
export type Grade = z.infer<typeof Grade>;

export const Mark = z.enum([...Score.options, 'none']).describe('`none` takes a mark back');
export type Mark = z.infer<typeof Mark>;

/** The verdicts that later events can bear out or refute, whichever agent gave them. */
export const CHECKED_VERDICTS = {
  test_result: ['new', 'proved', 'flaky', 'infrastructure', 'already_broken'],
  incident_analysis: ['likely_change', 'possible_change'],
} as const;

/** The label of the moment in a report's plot at which an alert's metric had recovered. */
export const RECOVERY = 'The metric is back to normal';
