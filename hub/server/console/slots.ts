import { z } from 'zod';
import type { Period } from '../../../schemas/api/pages.ts';
import { HOUR } from '../../policy/limits/quotas.ts';

const MINUTE = HOUR / 60;

const SLOTS: Record<Period, { count: number; ms: number }> = {
  '1h': { count: 30, ms: 2 * MINUTE },
  '24h': { count: 24, ms: HOUR },
  '7d': { count: 28, ms: 6 * HOUR },
  '30d': { count: 30, ms: 24 * HOUR },
};

const formatIn = (timeZone: string) =>
  new Intl.DateTimeFormat('en', { timeZone, timeZoneName: 'longOffset' });

function isKnown(zone: string): boolean {
  try {
    return !!formatIn(zone);
  } catch {
    return false;
  }
}

export const TimeZone = z.string().refine(isKnown, 'give a time zone, such as Europe/Paris');

/** By how much a zone's clocks are ahead of UTC at a time. */
function offsetsIn(zone: string): (time: number) => number {
  const { format } = formatIn(zone);
  return (time) => {
    const [, sign = '+', hours = 0, minutes = 0] = /GMT([+-])(\d+):(\d+)/.exec(format(time)) ?? [];
    return (sign === '+' ? 1 : -1) * (Number(hours) * HOUR + Number(minutes) * MINUTE);
  };
}

/**
 * When each slot of a period begins, by a zone's clocks: a day at midnight, even if it has 23 hours or 25.
 * Each is a whole number of `grainMs` after the first.
 */
export function slotsOf(period: Period, zone: string, now: number) {
  const { count, ms } = SLOTS[period];
  const offsetAt = offsetsIn(zone);
  const present = offsetAt(now);
  const first = (Math.floor((now + present) / ms) + 1 - count) * ms;
  const starts = Array.from({ length: count }, (_, slot) => {
    const onTheClock = first + slot * ms;
    // An hour that the clocks skip or repeat would have no slot, or half of one.
    if (ms <= HOUR) return onTheClock - present;
    return onTheClock - offsetAt(onTheClock - offsetAt(onTheClock));
  });
  return { starts, stepMs: ms, grainMs: ms <= HOUR ? ms : 30 * MINUTE };
}
