/** A job that is made again counts from 1. Word of a build from longer before its end is of such an earlier job. */
export const LONGEST_BUILD_MS = 24 * 3_600_000;
