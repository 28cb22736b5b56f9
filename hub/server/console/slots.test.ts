import { expect, test } from 'vitest';
import { slotsOf } from './slots.ts';

test.each([
  ['UTC', '2026-06-15T12:00Z'],
  ['Asia/Kathmandu', '2026-06-15T19:00Z'],
  ['America/Los_Angeles', '2026-03-20T03:00Z'],
  ['Europe/London', '2026-11-05T00:00Z'],
  ['Australia/Lord_Howe', '2026-04-10T00:00Z'],
  ['Pacific/Auckland', '2026-10-05T00:00Z'],
])('the days in %s up to %s begin at its midnights', (timeZone, time) => {
  const now = Date.parse(time);
  const { starts, grainMs } = slotsOf('30d', timeZone, now);
  const onTheClock = (at: number) => new Date(at).toLocaleString('sv', { timeZone });
  expect(new Set(starts.map((at) => onTheClock(at).slice(11)))).toEqual(new Set(['00:00:00']));
  expect(new Set(starts).size).toBe(30);
  expect(onTheClock(Math.max(...starts)).slice(0, 10)).toBe(onTheClock(now).slice(0, 10));
  expect(starts.filter((at) => (at - Math.min(...starts)) % grainMs)).toEqual([]);
});

test('a day in which the clocks go back still has slots of one hour each', () => {
  const { starts } = slotsOf('24h', 'Europe/Paris', Date.parse('2026-10-25T12:00Z'));
  expect(starts).toEqual(starts.map((_, hour) => Date.parse('2026-10-24T13:00Z') + hour * 3_600_000));
});
