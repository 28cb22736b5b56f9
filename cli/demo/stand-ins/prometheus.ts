import { z } from 'zod';
import { type StandIn, startStandIn } from './server.ts';

const Seconds = z.union([z.iso.datetime().transform((time) => Date.parse(time) / 1000), z.coerce.number()]);
const Range = z.object({ start: Seconds, end: Seconds, step: z.coerce.number().positive() });

export interface MadeUpSeries {
  name: string;
  labels: Record<string, string>;
  valueAt(seconds: number): number;
}

/** It evaluates no PromQL: a range query gets the series whose name is in it, up to the present. */
export function startPrometheus(series: MadeUpSeries[]): Promise<StandIn> {
  return startStandIn({
    routes: {
      'GET /api/v1/query_range': ({ query }) => {
        const { start, end, step } = Range.parse(Object.fromEntries(query));
        const length = Math.floor((Math.min(end, Date.now() / 1000) - start) / step) + 1;
        const times = Array.from({ length }, (_, index) => start + index * step);
        const result = series
          .filter(({ name }) => query.get('query')?.includes(name))
          .map(({ labels, valueAt }) => ({
            metric: labels,
            values: times.map((time) => [time, String(valueAt(time))]),
          }));
        return { json: { status: 'success', data: { resultType: 'matrix', result } } };
      },
    },
  });
}
