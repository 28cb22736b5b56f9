import { z } from 'zod';

const ISO_LIKE = /^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|UTC|[+-]\d\d:?\d\d)$/i;
const LAST_TIME = Date.UTC(9999, 11, 31);

function epochMs(value: string | number): number {
  if (typeof value === 'number') return value < 1e11 ? value * 1000 : value;
  const [, day, time, zone = ''] = ISO_LIKE.exec(value.trim()) ?? [];
  return Date.parse(`${day}T${time}${/^[+-]/.test(zone) ? zone : 'Z'}`);
}

/**
 * A time as services write it: ISO 8601 with any spelling of its zone, or epoch seconds or milliseconds.
 * Missing, empty and Go's year 1 all mean none. A time without a zone is ambiguous, and refused.
 */
export const SenderTime = z
  .union([z.string(), z.number()])
  .nullish()
  .transform((value, context) => {
    if (!value) return undefined;
    const ms = epochMs(value);
    if (ms <= LAST_TIME) return ms > 0 ? new Date(ms).toISOString() : undefined;
    context.addIssue(`${JSON.stringify(value)} is not a time with its zone, such as 2026-01-31T09:30:00Z`);
    return z.NEVER;
  });
