import { z } from 'zod';
import { Duration } from '../../../schemas/config/values.ts';

const Absolute = z.union([z.iso.datetime({ offset: true }), z.iso.date()]).transform(Date.parse);

/** A time, a day (from its start in UTC) or how long ago. Read as epoch milliseconds. */
export const Moment = z.union(
  [Absolute, Duration.transform((ms) => Math.max(0, Date.now() - ms))],
  'write how long ago (7d, 12h), a day (2026-03-01) or a time with its zone (2026-03-01T09:00:00Z)',
);
