import { z } from 'zod';
import { Labels, Timestamp } from '../names.ts';
import type { ToolContracts } from './contract.ts';

export const metricTools = {
  query_metrics: {
    description:
      "A PromQL expression's series over a period, from the configured Prometheus. Use it to see when a metric changed.",
    input: z.strictObject({
      query: z.string().min(1).max(10_000),
      start: Timestamp,
      end: Timestamp,
      points: z.int().min(2).max(1000).default(240).describe('How many steps to divide the period into'),
      limit: z.int().min(1).max(1000).optional().describe('The most series to give, 50 unless set'),
    }),
    output: z.object({
      series: z.array(
        z.object({
          labels: Labels,
          points: z.array(z.tuple([z.number(), z.number()])).describe('Epoch seconds and finite values'),
        }),
      ),
      truncated: z.boolean().describe('There were more series than are given'),
    }),
  },
  alert_rules: {
    description: 'The alerting rules of this name. Use it when an alert carries no expression.',
    input: z.strictObject({ name: z.string().min(1).max(1000) }),
    output: z.object({ rules: z.array(z.object({ expression: z.string(), labels: Labels })) }),
  },
} satisfies ToolContracts;
