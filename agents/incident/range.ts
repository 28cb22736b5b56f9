import type { ToolResult } from '../../schemas/tools/index.ts';
import type { Ask } from './ask.ts';
import { iso } from './time.ts';

export type Labelled = ToolResult<'query_metrics'>['series'][number];

/** Epoch milliseconds. The steps are whole seconds, and the last falls on the end, so that no plot stops short. */
export interface Period {
  start: number;
  end: number;
  step: number;
}

export function periodOf(from: number, until: number, steps: number): Period {
  const step = 1000 * Math.max(1, Math.ceil((until - from) / steps / 1000));
  return { start: until - step * Math.max(2, Math.ceil((until - from) / step)), end: until, step };
}

export const readRange = (ask: Ask, query: string, { start, end, step }: Period, limit?: number) =>
  ask('query_metrics', { query, start: iso(start), end: iso(end), points: (end - start) / step, limit });

export const readInstant = (ask: Ask, query: string, time: number, limit?: number) =>
  ask('query_metrics', { query, start: iso(time), end: iso(time), points: 2, limit });
