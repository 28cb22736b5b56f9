import { z } from 'zod';
import { messageOf, Refused } from '../../schemas/errors.ts';
import { Labels } from '../../schemas/names.ts';
import type { Check } from '../../schemas/ports/adapter.ts';
import type { ToolHandlers } from '../../schemas/ports/tools.ts';
import type { HttpClient, HttpRequest } from '../kit/http/client.ts';

const USUAL_LIMIT = 50;
/** Proxies often allow only GET, and refuse long URLs. */
const LONGEST_IN_URL = 1500;

const Matrix = z.object({
  data: z.object({
    // A native histogram has no `values`.
    result: z.array(
      z.object({ metric: Labels, values: z.array(z.tuple([z.number(), z.string()])).default([]) }),
    ),
  }),
});

export const metricTools = (http: HttpClient): ToolHandlers => ({
  async query_metrics({ query, start, end, points, limit = USUAL_LIMIT }, { signal }) {
    const seconds = (Date.parse(end) - Date.parse(start)) / 1000;
    if (seconds < 0) throw new Refused('the period ends before it starts');

    const step = String(Math.max(1, Math.ceil(seconds / points)));
    const fields = { query, start, end, step, limit: String(limit + 1) };
    const how: HttpRequest =
      query.length > LONGEST_IN_URL ? { method: 'POST', form: fields } : { query: fields };
    const { result } = (await http.json(Matrix, { ...how, path: 'api/v1/query_range', signal })).data;
    return {
      series: result.slice(0, limit).map(({ metric, values }) => ({
        labels: metric,
        points: values
          .map(([time, value]): [number, number] => [time, Number(value)])
          .filter(([, value]) => Number.isFinite(value)),
      })),
      truncated: result.length > limit,
    };
  },
});

export async function checkQueries(http: HttpClient): Promise<Check[]> {
  try {
    await http.json(z.object({ status: z.literal('success') }), {
      path: 'api/v1/query',
      query: { query: '1' },
    });
    return [{ subject: 'queries', ok: true, detail: 'Prometheus answers' }];
  } catch (error) {
    const detail = `${messageOf(error)}; url is the root of Prometheus, not of Alertmanager, and a login goes in user and token`;
    return [{ subject: 'queries', ok: false, detail }];
  }
}
