import { z } from 'zod';
import { oneOrMany } from './values.ts';

const Gate = z.strictObject({
  jobs: oneOrMany(z.string().min(1))
    .default([])
    .describe('Globs. The gate waits until a job that matches each has reported on the commit'),
});

/** `true` is the gate with its defaults. */
export const GateSettings = z.union([
  z.boolean().transform((isOn) => (isOn ? Gate.parse({}) : undefined)),
  Gate,
]);
