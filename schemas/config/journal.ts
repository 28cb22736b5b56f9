import { z } from 'zod';
import { Duration } from './values.ts';

export const JournalSettings = z.strictObject({
  retention: Duration.prefault('400d')
    .refine((ms) => ms > 0, 'must be longer than 0')
    .describe('Older traces are removed, with their bodies, seals and index rows. Checked hourly'),
  reserveMegabytes: z
    .int()
    .nonnegative()
    .default(256)
    .describe(
      'With less room than this, new events get 503 while accepted work goes on. Of a limit in NATS, at most a tenth is reserved',
    ),
  sealCopy: z
    .strictObject({
      dir: z
        .string()
        .describe(
          'Where the latest seal and audit.pub are kept, if not in `keys.dir`. It must be writable, and outlast the data',
        ),
    })
    .optional(),
});
