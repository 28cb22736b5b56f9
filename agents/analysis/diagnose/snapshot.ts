import { z } from 'zod';

/** Gaps are often saved as null, and Prometheus writes its values as text. */
const Value = z.union([z.number(), z.string(), z.null()]).transform((value) => {
  return typeof value === 'number' ? value : Number.parseFloat(value ?? '');
});

const Series = z.object({
  service: z.string().min(1),
  metric: z.string(),
  points: z
    .array(z.tuple([z.number(), Value]))
    .transform((points) => points.filter(([, value]) => Number.isFinite(value)).sort(([a], [b]) => a - b)),
});
export type Series = z.infer<typeof Series>;
export type Points = Series['points'];

/** The metrics of a system around an alert. Times are epoch seconds. */
export const Snapshot = z.object({
  alert: z.object({ service: z.string().min(1), metric: z.string().nullish(), time: z.number() }),
  series: z.array(Series),
  calls: z.array(z.tuple([z.string(), z.string()])).nullish(),
});
export type Snapshot = z.infer<typeof Snapshot>;
