import { hash, timingSafeEqual } from 'node:crypto';

/** Takes the same time whatever the two have in common, their length included. */
export const isSameSecret = (presented: string, expected: string): boolean =>
  timingSafeEqual(hash('sha256', presented, 'buffer'), hash('sha256', expected, 'buffer'));
