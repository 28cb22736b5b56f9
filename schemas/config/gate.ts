import { z } from 'zod';
import { Name } from '../names.ts';
import { Duration, oneOrMany } from './values.ts';

const LONGEST_QUARANTINE_MS = 90 * 86_400_000;

export const QuarantineTime = Duration.refine(
  (ms) => ms <= LONGEST_QUARANTINE_MS,
  'a quarantine lasts at most 90d',
);

const Quarantine = z.strictObject({
  afterFlakes: z.int().min(2).optional().describe('Quarantine a test that has flaked this often in 30 days'),
  cleanRuns: z.int().min(1).max(500).default(30).describe('It ends after so many in a row'),
  expiresAfter: QuarantineTime.prefault('14d').describe('Or after so long. At most 90d'),
  ticketsTo: Name.optional().describe('The connection on which each test gets one ticket'),
});

const Gate = z.strictObject({
  jobs: oneOrMany(z.string().min(1))
    .optional()
    .describe(
      'Globs. The gate waits for a job that matches each, and not for those that built the commit before',
    ),
  quarantine: Quarantine.prefault({}),
  rerunsPerDay: z.int().min(0).max(1000).default(0).describe('How many builds may be run again, once each'),
});

/** `true` is the gate with its defaults. */
export const GateSettings = z.union([
  z.boolean().transform((isOn) => (isOn ? Gate.parse({}) : undefined)),
  Gate,
]);
