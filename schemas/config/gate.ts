import { z } from 'zod';
import { oneOrMany } from './values.ts';

const Gate = z.strictObject({
  jobs: oneOrMany(z.string().min(1))
    .optional()
    .describe(
      'Globs. The gate waits for a job that matches each, and not for those that built the commit before',
    ),
});

/** `true` is the gate with its defaults. */
export const GateSettings = z.union([
  z.boolean().transform((isOn) => (isOn ? Gate.parse({}) : undefined)),
  Gate,
]);
