import type { BuildRef } from '../../../schemas/events.ts';

export const MOST_ATTEMPTS = 1000;

/** A build's place in its series. A re-run comes after the first attempt, and before the next build. */
export const orderOf = ({ number, attempt = 1 }: BuildRef): number => number + (attempt - 1) / MOST_ATTEMPTS;
